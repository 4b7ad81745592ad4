"""The public functions. Their signatures and docstrings also make the command line."""
