"""Models with a known truth: their simulators, and the variances that they imply."""
