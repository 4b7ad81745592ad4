"""Simulated ratings to try readerlab on. `tests/helpers/make_examples.py` writes them."""
