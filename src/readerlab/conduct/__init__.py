"""Running a study: its protocol, images, schedule, store and records."""
