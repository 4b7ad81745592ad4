"""Comparisons of levels, which every analysis judges and words alike."""
