"""Pilots and simulated studies, put through the analyses. Only these files know their insides."""
