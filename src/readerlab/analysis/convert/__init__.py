"""Ratings written out as a tidy table, or in another program's format."""
