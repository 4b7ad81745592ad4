"""A sheet's cells and headings, and what they say."""
