"""Images as arrays: decoding, phantoms, stimuli, model observers and the display."""
