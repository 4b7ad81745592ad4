"""A display against the DICOM grayscale standard display function."""
