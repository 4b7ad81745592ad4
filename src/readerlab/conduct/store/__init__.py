"""The SQLite store, and its audit trail."""
