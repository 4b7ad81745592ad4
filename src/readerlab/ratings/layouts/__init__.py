"""The ways in which people lay out ratings. Each is a `SheetLayout` in a file of its own here."""
