"""Scores arranged by series and case. A series is one reader's work under one modality."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.codes import combined_codes

_DENSE_CELLS_PER_READING = 8
_FEW_SCORES = 12  # comparing with each of these is quicker than an indirect sort


@dataclass(frozen=True)
class Readings:
    """One entry per scored item, sorted by series.

    `case` is the unit that was sampled. It may hold several items, such as lesions or regions.
    """

    series: IntArray
    case: IntArray
    score: FloatArray
    is_diseased: BoolArray
    weight: FloatArray
    n_series: int
    n_cases: int

    @cached_property
    def spans(self) -> list[slice]:
        return _spans(self.series, self.n_series)

    @cached_property
    def ranks(self) -> IntArray:
        """Each score's place, from 0, among the distinct scores of its series."""
        return np.concatenate([_places(self.score[span]) for span in self.spans], dtype=np.int32)

    @cached_property
    def bin_series(self) -> IntArray:
        """A bin is one distinct score of one series."""
        widths = [self.ranks[span].max() + 1 for span in self.spans]
        return np.repeat(np.arange(self.n_series), widths)

    @cached_property
    def bin_spans(self) -> list[slice]:
        return _spans(self.bin_series, self.n_series)

    @cached_property
    def bin(self) -> IntArray:
        return np.array([span.start for span in self.bin_spans])[self.series] + self.ranks

    @cached_property
    def class_bin(self) -> IntArray:
        """Each item's place in a flat table of bins x classes."""
        return 2 * self.bin + self.is_diseased

    @cached_property
    def items_per_case(self) -> float:
        return len(self.case) / self._n_distinct(self.cell)

    @cached_property
    def unlike_items_per_case(self) -> float:
        """Items of one case with the same class and score may be mere copies, and count once."""
        if not self.has_clusters:
            return 1.0
        return self.items_per_case * self._n_distinct(self.cell, self.class_bin) / len(self.case)

    @property
    def has_clusters(self) -> bool:
        return self.items_per_case > 1

    def _n_distinct(self, *columns: IntArray) -> int:
        return int(combined_codes(columns, len(self.case)).max()) + 1

    @cached_property
    def used_cases(self) -> BoolArray:
        """Sensitivity, for one, has no items from the non-diseased cases."""
        return np.bincount(self.case, minlength=self.n_cases) > 0

    def keeping(self, rows: BoolArray | IntArray) -> "Readings":
        columns = ("series", "case", "score", "is_diseased", "weight")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def histograms(self, times: FloatArray | None = None) -> tuple[FloatArray, FloatArray]:
        """Non-diseased and diseased weight per bin, with each case counted `times` times."""
        return self._histograms if times is None else self._binned(self.weight * times[self.case])

    @cached_property
    def _histograms(self) -> tuple[FloatArray, FloatArray]:
        return self._binned(self.weight)

    def _binned(self, weight: FloatArray) -> tuple[FloatArray, FloatArray]:
        both = np.bincount(self.class_bin, weight, 2 * len(self.bin_series))
        return both[::2], both[1::2]

    def total(self, values: FloatArray | BoolArray) -> FloatArray:
        return np.add.reduceat(values.astype(float, copy=False), [s.start for s in self.spans])

    def case_totals(self, values: FloatArray) -> FloatArray:
        """Per item: the sum over the items of its series and case."""
        if not self.has_clusters:
            return values
        cell = combined_codes([self.cell], len(self.cell))
        return np.bincount(cell, values)[cell]

    @property
    def is_dense(self) -> bool:
        return self.n_series * self.n_cases <= _DENSE_CELLS_PER_READING * len(self.case)

    def matrix(self, values: FloatArray | BoolArray) -> Any:
        """Sums of values as series x cases; sparse if readers share few cases."""
        shape = (self.n_series, self.n_cases)
        if not self.is_dense:
            from scipy.sparse import csr_array

            return csr_array((values.astype(float), (self.series, self.case)), shape=shape)
        return np.bincount(self.cell, values, shape[0] * shape[1]).reshape(shape)

    @cached_property
    def cell(self) -> IntArray:
        return self.series.astype(np.intp) * self.n_cases + self.case


def _spans(series: IntArray, n_series: int) -> list[slice]:
    edges = np.searchsorted(series, np.arange(n_series + 1))
    return [slice(edges[g], edges[g + 1]) for g in range(n_series)]


def _places(scores: FloatArray) -> IntArray:
    distinct = np.unique(scores)
    if len(distinct) > _FEW_SCORES:
        return np.unique(scores, return_inverse=True)[1]
    return (scores > distinct[:, None]).sum(axis=0, dtype=np.int8)


def as_dense(matrix: Any) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def columns_of(matrix: Any, columns: IntArray) -> np.ndarray:
    if isinstance(matrix, np.ndarray):
        return matrix.take(columns, axis=1)  # stays in row order, unlike indexing
    return as_dense(matrix[:, columns])


def products(first: Any, second: Any = None) -> FloatArray:
    """For each two series, the sum over cases of their entries' products."""
    return as_dense(first @ (first if second is None else second).T)


def ratio(top: FloatArray, bottom: FloatArray) -> FloatArray:
    """NaN where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 1e-300)
