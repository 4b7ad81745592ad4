"""Plain values that every layer uses: options, problems, results and wording."""
