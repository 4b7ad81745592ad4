"""Each command once: its options and what it runs. Every front end is built from these."""
