"""Grades and their conditions, as the grading and agreement analyses share them."""
