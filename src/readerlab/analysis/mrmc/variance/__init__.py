"""The variance methods: each knows what it suits, its own tables, and how it is described."""
