"""Analyses: each takes the ratings table and returns a result."""
