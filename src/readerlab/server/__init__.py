"""The reading server: its routes and pages, and a client that needs no browser."""
