"""Images that we generate, phantoms and stimuli, and the model observers that judge them."""
