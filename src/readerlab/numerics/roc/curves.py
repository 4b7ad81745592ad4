"""Empirical ROC curves, and the figures read off them: partial areas and heights."""

from typing import Any, Literal

import numpy as np

from readerlab.numerics.arrays import BoolArray, FloatArray
from readerlab.numerics.roc.figures_of_merit import Figure
from readerlab.numerics.roc.readings import Readings

_SAME_PLACE = 1e-9  # 0.2 x 120 must count as reaching 24


def operating_points(
    scores: FloatArray, diseased: BoolArray, weight: FloatArray | float = 1.0
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Thresholds from infinity downward, with FPF and TPF; positive means score >= threshold."""
    negated, ranks = np.unique(-scores, return_inverse=True)
    false, true = (
        np.r_[0, np.bincount(ranks, kind * weight).cumsum()] for kind in (~diseased, diseased)
    )
    return np.r_[np.inf, -negated], false / false[-1], true / true[-1]


def has_inner_point(fpf: FloatArray, tpf: FloatArray) -> bool:
    """Whether any operating point lies off the edges of the ROC square."""
    return bool(((fpf > 0) & (fpf < 1) & (tpf > 0) & (tpf < 1)).any())


def average_curve(
    curves: list[tuple[FloatArray, FloatArray]], weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Average (x, y) curves along lines of constant x + y, which keeps the mean area.

    The average ends where the shortest curve does.
    """
    along = np.unique(np.concatenate([x + y for x, y in curves]))
    along = along[along <= min(x[-1] + y[-1] for x, y in curves) + _SAME_PLACE]
    if len(along) > 2001:
        along = np.linspace(0, along[-1], 2001)
    mean_y = weights @ np.array([np.interp(along, x + y, y) for x, y in curves])
    return along - mean_y, mean_y


class _Steps:
    """An ROC curve in counts: each distinct score, from the highest, is a step across and up."""

    def __init__(self, across: FloatArray, up: FloatArray, lowest_score: float) -> None:
        self.across, self.up = across, up
        # Lesions that were not found score minus infinity, and no threshold climbs their step.
        self.climbs_last = bool(lowest_score > -np.inf or across[-1] > 0)
        self.x, self.y = across.cumsum() - across, up.cumsum() - up  # where each step starts
        self.areas = across * (self.y + up / 2)

    def at(self, x: float) -> FloatArray:
        """The area up to x, and the height there."""
        step = np.searchsorted(self.x + self.across, x + _SAME_PLACE)
        if step == len(self.x):
            return np.array([self.areas.sum(), self.y[-1] + self.up[-1] * self.climbs_last])
        return self._within(np.array(step), x, self.across[step])

    def _within(self, step: np.ndarray, x: float, width: FloatArray) -> FloatArray:
        run = x - self.x[step]
        rise = self.up[step] * run / np.maximum(width, _SAME_PLACE)
        area = (self.areas.cumsum() - self.areas)[step] + run * (self.y[step] + rise / 2)
        return np.array([area, self.y[step] + rise])

    def without_a_diseased(self, x: float) -> FloatArray:
        """`at(x)` with one diseased case taken out of each step in turn.

        The curve drops by a share of 1 that grows along that step, and by 1 after it.
        """
        run = np.clip(x - self.x, 0, self.across)
        is_past = x + _SAME_PLACE > self.x + self.across
        lost = np.where(is_past, 1, run / np.maximum(self.across, _SAME_PLACE))
        lost[-1] *= self.climbs_last
        lost_area = run * lost / 2 + np.maximum(x - self.x - self.across, 0)
        return self.at(x)[:, None] - np.array([lost_area, lost])

    def without_a_non_diseased(self, x: float) -> FloatArray:
        """`at(x)` with one non-diseased case taken out of each step in turn.

        That step narrows by 1. Before it nothing changes; after it the curve moves left by 1, so
        its area is that up to x + 1 less a strip of the step's mean height.
        """
        beyond = self.at(x + 1)[:, None] - np.array([self.y + self.up / 2, 0 * self.y])
        inside = self._within(np.arange(len(self.x)), x, self.across - 1)
        reach = x + _SAME_PLACE - self.x
        return np.where(
            reach < 0, self.at(x)[:, None], np.where(reach > self.across - 1, beyond, inside)
        )


class CurveFigure(Figure):
    """The area between two false-positive fractions, or the height at the second.

    On a vertical step the height is that of its top. The figure is `offset + scale` times that.
    """

    def __init__(
        self,
        readings: Readings,
        kind: Literal["area", "height"],
        fractions: tuple[float, float],
        scale: float = 1.0,
        offset: float = 0.0,
    ) -> None:
        super().__init__(readings)
        self.kind, self.fractions, self.scale, self.offset = kind, fractions, scale, offset
        self._lowest_scores = [readings.score[span].min() for span in readings.spans]

    def _figure(self, at: Any, n_absent: float, n_present: float) -> FloatArray:
        start, end = (at(fraction * n_absent) for fraction in self.fractions)
        if min(n_absent, n_present) < _SAME_PLACE:
            return np.full(np.shape(end[0]), np.nan)
        raw = (end[0] - start[0]) / n_absent if self.kind == "area" else end[1]
        return self.offset + self.scale * raw / n_present

    def _steps(self, times: FloatArray | None) -> list[_Steps]:
        absent, present = self.readings.histograms(times)
        return [
            _Steps(absent[span][::-1], present[span][::-1], lowest)
            for span, lowest in zip(self.readings.bin_spans, self._lowest_scores, strict=True)
        ]

    def reweighted(self, times: FloatArray | None) -> FloatArray:
        return np.array(
            [self._figure(s.at, s.across.sum(), s.up.sum()) for s in self._steps(times)]
        )

    def _changes(self) -> Any:
        readings = self.readings
        if readings.has_clusters:
            return super()._changes()
        without = np.hstack(
            [
                [
                    self._figure(s.without_a_non_diseased, s.across.sum() - 1, s.up.sum())[::-1],
                    self._figure(s.without_a_diseased, s.across.sum(), s.up.sum() - 1)[::-1],
                ]
                for s in self._steps(None)
            ]
        )
        change = without[readings.is_diseased * 1, readings.bin] - self.estimate[readings.series]
        return readings.matrix(np.nan_to_num(change))
