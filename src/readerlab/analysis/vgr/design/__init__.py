"""From the formula and the ratings to the model's variables, terms and cut-points."""
