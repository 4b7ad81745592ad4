"""A study's own copy of its images, and how they get there."""
