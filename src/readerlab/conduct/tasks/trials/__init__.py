"""Psychophysics: trials on generated stimuli, at constant levels or on staircases."""
