"""The mapping, which says how files become the ratings table, and how it is followed."""
