"""Smedby and Fredrikson's fixed-effects model, and the tables of their paper."""
