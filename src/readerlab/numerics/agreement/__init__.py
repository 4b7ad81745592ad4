"""Agreement between sets of scores."""
