"""Svensson's measures of change in paired ordinal ratings, from their square table of counts.

Rows are the reference's grade X and columns the test's grade Y.
"""

import numpy as np

from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.differences import without_one


def measures(table: FloatArray) -> FloatArray:
    """Percentage agreement, and relative position, concentration and rank variance."""
    n = table.sum()
    x, y = table.sum(axis=1) / n, table.sum(axis=0) / n
    x_below, y_below = x.cumsum() - x, y.cumsum() - y
    up, down = y @ x_below, x @ y_below
    limit = min(up * (1 - up), down * (1 - down))
    between = y @ (x_below * (1 - x.cumsum())) - x @ (y_below * (1 - y.cumsum()))
    # A cell's mean rank when pairs are sorted by X and then Y, less that by Y and then X.
    gap = table.cumsum().reshape(table.shape) - table.T.cumsum().reshape(table.shape).T
    concentration = between / limit if limit > 1e-12 else np.nan
    return np.array(
        [np.trace(table) / n, up - down, concentration, 6 * np.sum(table * gap**2) / n**3]
    )


def jackknife_errors(table: FloatArray) -> FloatArray:
    n, counts, without = table.sum(), table[table > 0], without_one(measures, table)
    return np.sqrt((n - 1) / n * counts @ (without - counts @ without / n) ** 2)
