"""Simulated studies with a known truth, and power."""
