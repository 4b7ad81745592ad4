"""What the tasks share in which readers grade, rate or mark the organiser's images."""
