"""Simulated ratings to try readerlab on. `python -m readerlab.planning.examples` writes them."""
