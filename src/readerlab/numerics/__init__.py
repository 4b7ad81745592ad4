"""Kernels on arrays. They know nothing of files, labels or wording."""
