"""Integer codes for combinations of labels, and for runs of ranks."""

from collections.abc import Sequence

import numpy as np

from readerlab.numerics.arrays import FloatArray, IntArray


def combined_codes(columns: Sequence[IntArray], length: int) -> IntArray:
    """One code per distinct combination, numbered from 0 in the order of the columns' codes."""
    combined, bound = np.zeros(length, dtype=np.intp), 1
    for codes in columns:
        size = int(codes.max()) + 1
        combined *= size if bound > 1 else 0
        combined += codes
        if (bound := bound * size) >= 2**31:
            distinct, combined = np.unique(combined, return_inverse=True)
            bound = len(distinct)
    if bound > 8 * length:
        return np.unique(combined, return_inverse=True)[1]
    is_used = np.zeros(bound, dtype=bool)
    is_used[combined] = True
    return combined if is_used.all() else (np.cumsum(is_used) - 1).take(combined)


def one_row_each(codes: IntArray) -> IntArray:
    """For each of the codes from `combined_codes`, a row that has it."""
    rows = np.zeros(int(codes.max()) + 1, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return rows


def is_constant_within(values: IntArray, group: IntArray) -> bool:
    return bool((values[one_row_each(group)][group] == values).all())


def equal_groups(counts: FloatArray, most: int) -> IntArray:
    """A code for each count, which joins neighbours into groups of about equal totals."""
    quantile = (counts.cumsum() - counts / 2) / counts.sum() * most
    return np.unique(quantile.astype(int), return_inverse=True)[1]
