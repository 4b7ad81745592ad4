"""What a reader is shown next, and what becomes of the answer."""
