"""A study's plan: read from its files, kept in the store, and amended."""
