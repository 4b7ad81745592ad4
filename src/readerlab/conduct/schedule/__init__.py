"""What each reader is to be shown, in which order, and how far they have come."""
