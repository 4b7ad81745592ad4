"""Agreement between readers, within a reader, and between modalities."""
