"""Visual grading regression, for single images and image pairs."""
