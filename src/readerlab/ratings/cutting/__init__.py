"""From grids of cells to one sheet: tables are found, cut out, stacked and joined."""
