"""The steps of `readerlab study`."""
