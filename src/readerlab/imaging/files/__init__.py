"""From DICOM, NIfTI and plain image files to scans."""
