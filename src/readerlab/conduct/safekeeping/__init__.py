"""Backups, snapshots, restoring, and looking for damage."""
