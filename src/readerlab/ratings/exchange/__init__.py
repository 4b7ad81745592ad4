"""The file formats of other ROC programs."""
