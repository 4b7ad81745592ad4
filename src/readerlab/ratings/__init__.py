"""The ratings table, one row per reading, and the files that it is read from."""
