"""The ways in which people lay out ratings, one to a file.

A layout has a function that looks, and returns its part of the mapping or asks a question, and one
that applies that part and guesses nothing.
"""
