"""What is taken to be true of a planned study, from a pilot or from assumptions."""
