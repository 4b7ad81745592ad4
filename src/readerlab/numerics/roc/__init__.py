"""Figures of merit, their curves and their covariances over cases."""
