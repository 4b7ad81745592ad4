"""Multi-reader, multi-case (MRMC) comparison of modalities by the area under the ROC curve."""
