"""Ratings with a truth, arranged and measured: what `mrmc`, `roc` and `convert` share."""
