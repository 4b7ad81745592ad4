"""Agreement of two sets of scores, from their table of counts. Errors are by the delta method."""

import numpy as np

from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference import Estimate

_NONE = Estimate(np.nan, np.nan)


def cross_table(first: FloatArray, second: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Counts, with the distinct scores of its rows and its columns."""
    (rows, row), (columns, column) = (
        np.unique(each, return_inverse=True) for each in (first, second)
    )
    counts = np.bincount(row * len(columns) + column, minlength=len(rows) * len(columns))
    return counts.reshape(len(rows), -1).astype(float), rows, columns


def concordance(table: FloatArray) -> FloatArray:
    """Per cell: the cases that are ordered alike against it, less those ordered the other way."""
    for axis in (0, 1):
        table = 2 * table.cumsum(axis) - table - table.sum(axis, keepdims=True)
    return table


def prediction_probability(table: FloatArray, net: FloatArray) -> Estimate:
    """Of two cases that the columns tell apart, the chance that the rows order them alike.

    A tie in the rows counts half. With two columns this is the AUC. `net` is the `concordance`.
    """
    apart = table.sum() - table.sum(axis=0)
    n_apart = float(np.sum(table * apart))
    if not n_apart:
        return _NONE
    somers = float(np.sum(table * net)) / n_apart
    return Estimate(
        (1 + somers) / 2, float(np.sum(table * (net - somers * apart) ** 2)) / n_apart**2
    )


def kendall_tau(table: FloatArray, net: FloatArray) -> Estimate:
    """Tau-b, which allows for ties."""
    apart = [table.sum() - table.sum(axis=axis, keepdims=True) for axis in (0, 1)]
    totals = [float(np.sum(table * each)) for each in apart]
    if not all(totals):
        return _NONE
    size = np.sqrt(totals[0] * totals[1])
    tau = float(np.sum(table * net) / size)
    influence = 2 * net / size - tau * (apart[0] / totals[0] + apart[1] / totals[1])
    return Estimate(tau, float(np.sum(table * influence**2)))


def weighted_kappa(table: FloatArray, disagreement: FloatArray) -> Estimate:
    """Cohen's kappa for this cost of each cell."""
    n = table.sum()
    rows, columns = table.sum(axis=1) / n, table.sum(axis=0) / n
    by_chance = float(rows @ disagreement @ columns)
    if not by_chance:
        return _NONE
    share = float(np.sum(table * disagreement)) / n / by_chance
    influence = disagreement - share * (
        (disagreement @ columns)[:, None] + rows @ disagreement - by_chance
    )
    return Estimate(1 - share, float(np.sum(table * influence**2)) / (n * by_chance) ** 2)
