"""From estimates and variances to limits and tests."""
