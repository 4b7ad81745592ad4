"""What every analysis does besides its own statistics."""
