"""Psychometric curves, thresholds, staircases and efficiency."""
