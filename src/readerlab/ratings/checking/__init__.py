"""What the ratings table must satisfy for an analysis: its truth, marks and repeats."""
