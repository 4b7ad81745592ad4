"""What is asked of a model: comparisons, slopes, dose reductions, optima and tests."""
