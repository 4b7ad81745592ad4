"""A design matrix with few entries in each row.

A study has thousands of case and reader columns, but a reading touches one of each. Products of
such matrices are weighted counts, several times quicker than general sparse algebra on both small
and large studies.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class Rows:
    """Row i has `value[s, i]` in column `index[s, i]`, for each slot s."""

    index: IntArray
    value: FloatArray
    width: int

    @staticmethod
    def empty(n_rows: int) -> "Rows":
        return Rows(np.zeros((0, n_rows), dtype=np.intp), np.zeros((0, n_rows)), 0)

    @staticmethod
    def indicator(codes: IntArray, width: int) -> "Rows":
        """One column per code. A code of -1 has no column."""
        return Rows(np.maximum(codes, 0).astype(np.intp)[None], (codes >= 0)[None] * 1.0, width)

    @staticmethod
    def from_dense(matrix: FloatArray) -> "Rows":
        n_slots = np.count_nonzero(matrix, axis=1).max(initial=0)
        index = np.argsort(matrix == 0, axis=1, kind="stable")[:, :n_slots]
        value = np.take_along_axis(matrix, index, axis=1)
        return Rows(index.T.copy(), value.T.astype(float, order="C"), matrix.shape[1])

    @staticmethod
    def side_by_side(parts: Sequence["Rows"]) -> "Rows":
        starts = np.cumsum([0, *(part.width for part in parts)])
        index = np.vstack([part.index + start for part, start in zip(parts, starts, strict=False)])
        return Rows(index, np.vstack([part.value for part in parts]), int(starts[-1]))

    def take(self, rows: IntArray | BoolArray) -> "Rows":
        places = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Rows(self.index.take(places, axis=1), self.value.take(places, axis=1), self.width)

    def within(self, group: IntArray, n_groups: int) -> "Rows":
        """A copy of the columns for each group, used by that group's rows."""
        return Rows(
            self.index + group.astype(np.intp) * self.width, self.value, n_groups * self.width
        )

    def scaled(self, by_slot: FloatArray) -> "Rows":
        return Rows(self.index, self.value * by_slot[:, None], self.width)

    def times(self, coefficients: FloatArray) -> FloatArray:
        return (coefficients[self.index] * self.value).sum(axis=0)

    def totals(self, weight: FloatArray) -> FloatArray:
        """X' weight."""
        return np.bincount(self.index.ravel(), (self.value * weight).ravel(), self.width) * 1.0

    def cross(self, weight: FloatArray, other: "Rows") -> FloatArray:
        """X' diag(weight) Y."""
        size = self.width * other.width
        product = np.zeros(size)
        for index, value in zip(self.index, self.value, strict=True) if len(other.index) else ():
            cells = index * other.width + other.index
            product += np.bincount(cells.ravel(), (value * weight * other.value).ravel(), size)
        return product.reshape(self.width, other.width)
