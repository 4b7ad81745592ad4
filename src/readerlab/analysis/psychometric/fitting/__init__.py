"""From trials to curves, thresholds and efficiencies, and their means over readers."""
