"""What was read, as tables and words."""
