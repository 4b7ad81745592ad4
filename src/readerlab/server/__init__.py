"""The reading server, its pages, and rehearsals that go through it."""
