"""Each reader's ROC curve: operating points, area, and fitted curves."""
