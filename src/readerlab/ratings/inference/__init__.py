"""Which column is what: from the options, then the headings, then the values."""
