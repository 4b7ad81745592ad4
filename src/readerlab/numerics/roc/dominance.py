"""Count the points that lie below and to the left of others, 64 at a time in the bits of a word."""

import numpy as np

from readerlab.numerics.arrays import IntArray

WORD, _SHIFT = 64, 6
BIT = np.uint64(1) << np.arange(WORD, dtype=np.uint64)
_BITS_BELOW = BIT - np.uint64(1)
_LONGEST = 2**14  # the tables grow with the square of a row's length, so a longer one is halved


def count_dominated(values: IntArray, before: IntArray, below: IntArray) -> IntArray:
    """Per row, the sum over j of how many of its first `before[j]` values are under `below[j]`.

    A row's values are distinct, but for -1, which never counts. `below` has a row for each row.
    """
    n_values = int(max(values.max(), below.max(initial=0))) + 1
    if max(values.shape[1], n_values) <= _LONGEST:
        return _by_words(values, before, below, n_values)
    counts, half = np.zeros(len(values), dtype=np.int64), values.shape[1] // 2 + 1
    for start in range(0, values.shape[1], half):
        part, reach = values[:, start : start + half], before - start
        is_taken = np.zeros((len(values), n_values + 1), dtype=bool)
        np.put_along_axis(is_taken, part + 1, part >= 0, axis=1)
        n_under = is_taken.cumsum(axis=1, dtype=np.int32)
        under = np.take_along_axis(n_under, below, axis=1)
        ends_here = (reach > 0) & (reach <= half)
        ranks = np.take_along_axis(n_under, part + 1, axis=1) - 1
        counts += under[:, reach > half].sum(axis=1)
        counts += count_dominated(ranks, reach[ends_here], under[:, ends_here])
    return counts


def _by_words(values: IntArray, before: IntArray, below: IntArray, n_values: int) -> IntArray:
    """Places and values are each cut into blocks of 64. A table counts the whole blocks of values,
    and the block in which `below` ends is then looked into."""
    n_rows, length = values.shape
    rows, place = np.arange(n_rows)[:, None], np.arange(length)
    height, width = (length >> _SHIFT) + 1, (n_values >> _SHIFT) + 3
    block = np.where(values < 0, width - 2, values >> _SHIFT).astype(np.uint16)

    # Per block of places and of values: which of those places hold a value of an earlier block,
    # and how many earlier places do.
    first_cell = rows * (height * width)
    holders = np.zeros((n_rows, height, width), dtype=np.uint64)
    cells = first_cell + ((place >> _SHIFT) * width + 1) + block
    np.add.at(holders.reshape(-1), cells.ravel(), np.tile(BIT[place % WORD], n_rows))
    holders.cumsum(axis=2, out=holders)
    in_block = np.bitwise_count(holders)
    earlier = in_block.cumsum(axis=1, dtype=np.int32)
    block_starts = earlier[:, -1] + rows * length
    earlier -= in_block

    own_block, reach = (below >> _SHIFT).astype(np.intp), _BITS_BELOW[before % WORD]
    cell = first_cell + (before >> _SHIFT) * width + own_block
    whole, through_own = (
        earlier.take(each) + np.bitwise_count(holders.take(each) & reach)
        for each in (cell, cell + 1)
    )

    # With the values grouped by block, in their order, a run of them is a difference of two sums.
    grouped = values.take(block.argsort(axis=1, kind="stable") + rows * length)
    seen = np.zeros(values.size + 1, dtype=np.uint64)
    BIT.take(grouped & (WORD - 1)).cumsum(out=seen[1:])
    start = block_starts.take(own_block + rows * width)
    run = seen.take(start + (through_own - whole)) - seen.take(start)
    return (whole + np.bitwise_count(run & _BITS_BELOW.take(below & (WORD - 1)))).sum(axis=1)
