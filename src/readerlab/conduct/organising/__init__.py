"""What the organiser does to a study, from making it to locking it."""
