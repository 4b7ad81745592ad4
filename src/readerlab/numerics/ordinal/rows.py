"""A design matrix with few entries in each row.

A study has thousands of case and reader columns, but a reading touches one of each. Products of
such matrices are weighted counts, several times quicker than general sparse algebra on both small
and large studies.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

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

    def negated(self) -> "Rows":
        return Rows(self.index, -self.value, self.width)

    def sparse(self) -> Any:
        """As SciPy's matrix, which is quicker once it is built and has many vectors to multiply."""
        from scipy.sparse import csr_array

        n_slots, n_rows = self.index.shape
        starts = n_slots * np.arange(n_rows + 1, dtype=self.index.dtype)
        return csr_array((self.value.T.ravel(), self.index.T.ravel(), starts), (n_rows, self.width))

    def times(self, coefficients: FloatArray) -> FloatArray:
        product = np.zeros(self.index.shape[1])
        for index, value in self._slots:
            product += _times(coefficients.take(index), value)
        return product

    def totals(self, weight: FloatArray) -> FloatArray:
        """X' weight."""
        totals = np.zeros(self.width)
        for index, value in self._slots:
            totals += np.bincount(index, _times(weight, value), self.width)
        return totals

    def cross(self, weight: FloatArray, other: "Rows") -> FloatArray:
        """X' diag(weight) Y."""
        product, is_square = np.zeros((self.width, other.width)), other is self
        for slot, (index, value) in enumerate(self._slots if other.width else ()):
            row, weighted = index * other.width, _times(weight, value)
            for column, other_value in other._slots[slot + 1 if is_square else 0 :]:
                counts = np.bincount(row + column, _times(weighted, other_value), product.size)
                product += counts.reshape(product.shape)
        if is_square:
            product += product.T.copy()
            for index, value in self._slots:
                squares = _times(_times(weight, value), value)
                product.flat[:: self.width + 1] += np.bincount(index, squares, self.width)
        return product

    @cached_property
    def _slots(self) -> list[tuple[IntArray, FloatArray | None]]:
        """None stands for a value of 1 in every row, which saves a multiplication."""
        is_unit = (self.value == 1).all(axis=1)
        slots = zip(self.index, self.value, is_unit, strict=True)
        return [(index, None if unit else value) for index, value, unit in slots]


def _times(vector: FloatArray, value: FloatArray | None) -> FloatArray:
    return vector if value is None else vector * value
