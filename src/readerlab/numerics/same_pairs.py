"""For each two series, the sum of s_g(i, j) s_h(i, j) over the case pairs that both read.

This is the one sum in the one-shot variance that rank totals do not give. No way of
computing it builds a matrix of non-diseased by diseased cases.
"""

import numpy as np

from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.readings import Readings, columns_of, products

_BATCH_CELLS = 2**16  # series x cases handled at once, so that the work stays in cache
_WORD = 64
_SHORT_SCALE = 11  # up to here, one matrix product is quicker than a table for each two series
_MOST_BINS = 2000
_ABSENT, _PRESENT = 1, 2


def same_pair_sums(readings: Readings, shares_pairs: BoolArray) -> FloatArray:
    """`shares_pairs` marks the pairs of series that have a case of each class in common."""
    few_bins = min(_SHORT_SCALE * readings.n_series, _MOST_BINS)
    if readings.is_dense and len(readings.bin_series) <= few_bins:
        return _by_indicators(readings)
    ranks = readings.matrix(readings.ranks + 1).astype(np.int32)  # 0 is unread
    n_ranks = np.array([int(readings.ranks[span].max()) + 2 for span in readings.spans])
    sums = np.zeros((readings.n_series, readings.n_series))
    for g, span in enumerate(readings.spans):
        # In g's order; within a tie, non-diseased cases first.
        order = np.lexsort((readings.is_diseased[span], readings.ranks[span]))
        own, present = readings.ranks[span][order], readings.is_diseased[span][order]
        cases = readings.case[span][order]
        partners = g + np.flatnonzero(shares_pairs[g, g:])
        step = max(1, _BATCH_CELLS // len(own))
        for start in range(0, len(partners), step):
            batch = partners[start : start + step]
            theirs = columns_of(ranks[batch], cases)
            is_coarse = n_ranks[g] * n_ranks[batch].max() <= 8 * len(own)
            count = _by_tables if is_coarse else _by_merging
            sums[g, batch] = sums[batch, g] = count(own, theirs, present)
    return sums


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


def _by_tables(own: IntArray, theirs: IntArray, present: BoolArray) -> FloatArray:
    """For few distinct scores: cross-tabulate the two series within each class."""
    shape = (len(theirs), 2, int(own.max()) + 1, int(theirs.max()) + 1)
    row = (present * shape[2] + own) * shape[3]
    cell = theirs + row + np.arange(shape[0])[:, None] * np.prod(shape[1:])
    tables = np.bincount(cell.ravel(), minlength=np.prod(shape)).reshape(shape)[..., 1:]
    below = tables[:, 0]
    for axis in (1, 2):
        below = 2 * below.cumsum(axis) - below  # doubled, so that a tie's half stays whole
    return (below * tables[:, 1]).sum(axis=(1, 2)) / 4


def _by_merging(own: IntArray, theirs: IntArray, present: BoolArray) -> FloatArray:
    """For many distinct scores. A tie's half is the mean of breaking it one way and the other."""
    kind = np.where(present, _PRESENT, _ABSENT).astype(np.int32)
    own_orders = [np.arange(len(own))]
    if (present[1:] > present[:-1])[own[1:] == own[:-1]].any():
        own_orders.append(np.lexsort((~present, own)))
    # Sorting by rank and then kind puts non-diseased cases first within a tie.
    keys = np.where(theirs > 0, theirs << 2 | kind, 0)
    tied = (np.diff(np.sort(keys, axis=1), axis=1) == _PRESENT - _ABSENT).any(axis=1)
    counts = np.zeros(len(keys))
    for order in own_orders:
        ordered = keys[:, order]
        first = _count_ordered_pairs(ordered)
        if tied.any():
            raised = ordered[tied] + 4 * (ordered[tied] & _ABSENT)
            first[tied] = (first[tied] + _count_ordered_pairs(raised)) / 2
        counts += first
    return counts / len(own_orders)


def _count_ordered_pairs(keys: IntArray) -> FloatArray:
    """In each row, the non-diseased/diseased pairs whose positions and keys both ascend.

    A pair is counted at the level of a merge sort at which its two cases first share a block.
    """
    n_rows, length = keys.shape
    padded = np.zeros((n_rows, 2 * length + _WORD), dtype=np.int32)
    padded[:, :length] = keys

    def blocks(width: int) -> IntArray:
        return padded[:, : -(-length // width) * width].reshape(n_rows, -1, width)

    counts = _count_within_words(blocks(_WORD))
    half = _WORD
    while half < length:
        keep = np.repeat(np.array([~_PRESENT, ~_ABSENT], dtype=np.int32), half)
        merged = blocks(2 * half) & keep
        merged.sort(axis=2)
        absent_before = np.cumsum(merged & _ABSENT, axis=2, dtype=np.int32)
        absent_before *= merged & _PRESENT
        counts += absent_before.sum(axis=(1, 2)) // _PRESENT
        half *= 2
    return counts.astype(float)


def _count_within_words(blocks: IntArray) -> IntArray:
    """The lowest levels at once: a block's non-diseased cases so far are the bits of one word."""
    tagged = blocks.astype(np.uint64) << 6 | np.arange(_WORD, dtype=np.uint64)
    tagged.sort(axis=2)
    position = tagged & 63
    seen = np.cumsum((tagged >> 6 & 1) << position, axis=2)
    earlier = (((tagged >> 7 & 1) << position) - (tagged >> 7 & 1)) & seen
    return np.bitwise_count(earlier).sum(axis=(1, 2), dtype=np.int64)
