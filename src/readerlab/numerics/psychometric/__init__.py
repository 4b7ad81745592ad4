"""Psychometric curves, their fits, and staircases."""
