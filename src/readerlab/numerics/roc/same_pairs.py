"""For each two series, the sum of s_g(i, j) s_h(i, j) over the case pairs that both read.

This is the one sum in the one-shot variance that rank totals do not give. The quickest way to it
depends on how many distinct scores there are.
"""

import numpy as np

from readerlab.numerics.arrays import BoolArray, FloatArray
from readerlab.numerics.roc.readings import Readings, products
from readerlab.numerics.roc.same_pair_orders import by_orders

_SHORT_SCALE = 11
_MOST_BINS = 2000
_TABLE_CELLS_PER_CASE = 8
_BATCH_CELLS = 2**15  # series x cases handled at once, so that the work stays in cache


def same_pair_sums(readings: Readings, shares_pairs: BoolArray) -> FloatArray:
    """`shares_pairs` marks the pairs of series that have a case of each class in common."""
    few_bins = min(_SHORT_SCALE * readings.n_series, _MOST_BINS)
    n_scores = int(readings.ranks.max()) + 1
    if readings.is_dense and len(readings.bin_series) <= few_bins:
        return _by_indicators(readings)
    if readings.is_dense and n_scores**2 <= _TABLE_CELLS_PER_CASE * readings.n_cases:
        return _by_tables(readings, n_scores)
    return by_orders(readings, shares_pairs)


def _by_indicators(readings: Readings) -> FloatArray:
    """For a short scale: every cross-table at once, as products of bins x cases matrices."""
    series, starts = readings.bin_series, [span.start for span in readings.bin_spans]
    place = (np.arange(len(series)) - np.take(starts, series)).astype(np.int16)[:, None]
    ranks = np.full((2, readings.n_series * readings.n_cases), _MOST_BINS, dtype=np.int16)
    ranks[readings.is_diseased.view(np.int8), readings.cell] = readings.ranks
    # A case that was not read has a rank that no bin equals or beats.
    absent, present = (
        each[:, (each < _MOST_BINS).any(axis=0)] for each in ranks.reshape(2, readings.n_series, -1)
    )
    wins, together = np.zeros((2, len(series), len(series)))
    # In batches, which also keeps the counts exact in single precision.
    for start in range(0, readings.n_cases, _MOST_BINS):
        theirs = absent[series, start : start + _MOST_BINS]
        wins += products(np.add(theirs < place, theirs <= place, dtype=np.float32))
        theirs = present[series, start : start + _MOST_BINS]
        together += products((theirs == place).astype(np.float32))
    return np.add.reduceat(np.add.reduceat(wins * together, starts), starts, axis=1) / 4


def _by_tables(readings: Readings, n_scores: int) -> FloatArray:
    """For a scale such as 0 to 100: cross-tabulate each two series within each class."""
    ranks = readings.matrix(readings.ranks + 1).astype(np.int32)  # 0 is unread
    sums, size = np.zeros((len(ranks), len(ranks))), 2 * n_scores * (n_scores + 1)
    step = max(1, _BATCH_CELLS // max(readings.n_cases, size))
    for g, span in enumerate(readings.spans):
        row = (readings.is_diseased[span] * n_scores + readings.ranks[span]) * (n_scores + 1)
        for batch in (slice(h, h + step) for h in range(g, len(ranks), step)):
            theirs = ranks[batch].take(readings.case[span], axis=1)
            cell = theirs + row + size * np.arange(len(theirs))[:, None]
            tables = np.bincount(cell.ravel(), minlength=size * len(theirs))
            tables = tables.reshape(len(theirs), 2, n_scores, -1)[..., 1:]
            below = tables[:, 0]
            for axis in (1, 2):
                below = 2 * below.cumsum(axis) - below  # doubled, so that a tie's half stays whole
            sums[g, batch] = sums[batch, g] = (below * tables[:, 1]).sum(axis=(1, 2)) / 4
    return sums
