"""Cumulative-link models: their likelihood, fits and tests."""
