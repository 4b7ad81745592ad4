"""Renderers. Each takes any result, so a new analysis needs none of its own."""
