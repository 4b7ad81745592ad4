"""Readings arranged as series x cases. A series is one reader's work under one modality."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray

_DENSE_CELLS_PER_READING = 8


@dataclass(frozen=True)
class Readings:
    """One entry per reading, sorted by series."""

    series: IntArray
    case: IntArray
    score: FloatArray
    n_series: int
    diseased: BoolArray  # per case

    @property
    def n_cases(self) -> int:
        return len(self.diseased)

    @cached_property
    def is_diseased(self) -> BoolArray:
        return self.diseased[self.case]

    @cached_property
    def spans(self) -> list[slice]:
        edges = np.searchsorted(self.series, np.arange(self.n_series + 1))
        return [slice(edges[g], edges[g + 1]) for g in range(self.n_series)]

    @cached_property
    def ranks(self) -> IntArray:
        """Each score's place, from 0, among the distinct scores of its series."""
        places = [np.unique(self.score[span], return_inverse=True)[1] for span in self.spans]
        return np.concatenate(places).astype(np.int32)

    def total(self, values: FloatArray | BoolArray) -> FloatArray:
        return np.bincount(self.series, values, self.n_series).astype(float)

    def matrix(self, values: np.ndarray) -> Any:
        """Values as series x cases, zero where unread; sparse if readers share few cases."""
        shape = (self.n_series, self.n_cases)
        if shape[0] * shape[1] > _DENSE_CELLS_PER_READING * len(values):
            from scipy.sparse import csr_array

            return csr_array((values, (self.series, self.case)), shape=shape)
        dense = np.zeros(shape, dtype=values.dtype)
        dense[self.series, self.case] = values
        return dense

    def products(self, values: FloatArray | BoolArray) -> FloatArray:
        """For each two series, the sum of their values' products over the cases that both read."""
        matrix = self.matrix(values.astype(float, copy=False))
        return as_dense(matrix @ matrix.T)


def as_dense(matrix: Any) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
