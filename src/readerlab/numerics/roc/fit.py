"""Maximum-likelihood ROC curves from counts per score (Dorfman and Alf 1969).

The parameters are the family's two, and for each operating point the z of its false-positive
fraction. A point touches only its neighbours, so a scoring step is linear in their number.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.linalg import LinAlgError, solveh_banded
from scipy.special import ndtr, ndtri

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.codes import equal_groups
from readerlab.numerics.differences import numerical_gradient, without_one
from readerlab.numerics.links import normal_density
from readerlab.numerics.psychometric.curve import d_a
from readerlab.numerics.roc.curves import has_inner_point
from readerlab.numerics.roc.families import BINORMAL, RocFamily
from readerlab.numerics.roc.figures_of_merit import Figure
from readerlab.numerics.roc.readings import Readings

Start = tuple[FloatArray, FloatArray]  # parameters and z

MOST_CATEGORIES = 250
MAX_REFITS = 100_000  # of one series' curve, in one analysis
_MOST_STEPS = 400
_H = 1e-5
_NUDGES = np.vstack([np.zeros(3), _H * np.eye(3), -_H * np.eye(3)]).T[:, :, None]


@dataclass(frozen=True)
class RocFit:
    family: RocFamily
    parameters: FloatArray
    loglik: float
    covariance: FloatArray  # of the two parameters, from the Fisher information
    is_degenerate: bool
    maxima: list[Start]  # each local one, from which refits of similar counts begin

    @property
    def area(self) -> float:
        return self.family.area(*self.parameters)

    @property
    def area_variance(self) -> float:
        slope = numerical_gradient(lambda at: self.family.area(*at), self.parameters, _H)
        return float(slope @ self.covariance @ slope)


def categories(absent: FloatArray, present: FloatArray) -> IntArray:
    """A category for each distinct score, from the highest.

    Neighbouring scores that only one class got are joined, which leaves the maximum where it was.
    Past `MOST_CATEGORIES`, neighbours are joined further, into about equal counts.
    """
    kind = np.sign(absent) - np.sign(present)
    category = np.r_[0, np.cumsum((kind[1:] != kind[:-1]) | (kind[1:] == 0))]
    if category[-1] >= MOST_CATEGORIES:
        category = equal_groups(absent + present, MOST_CATEGORIES)
    return category[-1] - category


def fit_roc(
    family: RocFamily, absent: FloatArray, present: FloatArray, starts: list[Start] | None = None
) -> RocFit:
    """Counts run from the highest category down. Ends within a fixed number of steps."""
    is_used = absent + present > 0
    counts = np.array([absent[is_used], present[is_used]])
    fpf, tpf = counts.cumsum(axis=1)[:, :-1] / counts.sum(axis=1)[:, None]
    # With no point inside the square, or only one point, many curves fit equally well.
    is_degenerate = len(fpf) < 2 or not has_inner_point(fpf, tpf)
    if not len(fpf):
        return RocFit(family, np.zeros(2), 0.0, np.full((2, 2), np.nan), True, [])
    if not starts:
        area = np.trapezoid(np.r_[0, tpf, 1], np.r_[0, fpf, 1])
        padded = counts[0] + counts[1] / (2 * counts[1].sum()) + 0.1
        z = ndtri(padded.cumsum()[:-1] / padded.sum())
        starts = [
            (np.array(start), z) for start in family.starts(float(d_a(np.clip(area, 0.01, 0.99))))
        ]
    reached = {
        round(at.loglik, 3): at for at in (_climb(family, counts, *start) for start in starts)
    }
    best = reached[max(reached)]
    if family is BINORMAL:  # a step or an L is its limit, and is never reached
        is_degenerate |= not np.diag(best.covariance).max() < 1e3
    covariance = np.full((2, 2), np.nan) if is_degenerate else best.covariance
    maxima = [(at.parameters, at.z) for at in reached.values()]
    return RocFit(family, best.parameters, best.loglik, covariance, bool(is_degenerate), maxima)


class _Likelihood:
    def __init__(
        self, family: RocFamily, counts: FloatArray, parameters: FloatArray, z: FloatArray
    ) -> None:
        self.counts, self.parameters, self.z = counts, parameters, z
        tpf = family.tpf(z + _NUDGES[0], *(parameters[:, None, None] + _NUDGES[1:]))
        self.slopes = (tpf[1:4] - tpf[4:]) / (2 * _H)  # of TPF in z, and in the two parameters
        self.chances = np.maximum(np.diff([ndtr(z), tpf[0]], prepend=0, append=1), 1e-15)
        self.loglik = (
            float(np.sum(counts * np.log(self.chances))) if (np.diff(z) > 0).all() else -np.inf
        )

    def step(self, damping: float) -> tuple[FloatArray, FloatArray, FloatArray, float]:
        """The changes in parameters and z, the parameters' information, and the gain promised."""
        by_z = np.array([normal_density(self.z), self.slopes[0]])
        by_parameter = np.diff(self.slopes[1:], prepend=0, append=0)
        observed, expected = (
            self.counts / self.chances,
            self.counts.sum(axis=1)[:, None] / self.chances,
        )
        z_score = -(by_z * np.diff(observed)).sum(axis=0)
        score = by_parameter @ observed[1]
        bands = np.zeros((2, len(self.z)))
        bands[0] = (by_z**2 * (expected[:, 1:] + expected[:, :-1])).sum(axis=0) + damping
        bands[1, :-1] = -(by_z[:, 1:] * by_z[:, :-1] * expected[:, 1:-1]).sum(axis=0)
        cross = -by_z[1] * np.diff(by_parameter * expected[1])
        solved = solveh_banded(
            bands[: len(self.z)], np.c_[cross.T, z_score], lower=True, check_finite=False
        )
        information = (
            by_parameter * expected[1] @ by_parameter.T
            + damping * np.eye(2)
            - cross @ solved[:, :2]
        )
        change = np.linalg.solve(information, score - cross @ solved[:, 2])
        z_change = solved[:, 2] - solved[:, :2] @ change
        return change, z_change, information, float(score @ change + z_score @ z_change)

    @cached_property
    def covariance(self) -> FloatArray:
        try:
            return np.linalg.inv(self.step(1e-9)[2])
        except LinAlgError:
            return np.full((2, 2), np.nan)


def _climb(
    family: RocFamily, counts: FloatArray, parameters: FloatArray, z: FloatArray
) -> _Likelihood:
    """Fisher scoring, damped after Levenberg, as a maximum may lie on a ridge or an edge."""
    here, damping = _Likelihood(family, counts, parameters, z), 1e-3
    for _ in range(_MOST_STEPS):
        try:
            change, z_change, _, gain = here.step(damping)
        except LinAlgError:
            damping *= 10
            continue
        if gain < 1e-9:
            break
        # A gap between points shrinks by a factor, so it never closes.
        gaps = np.diff(here.z)
        relative = np.diff(z_change) / gaps
        new_gaps = gaps * np.where(relative < 0, 1 / (1 - np.minimum(relative, 0)), 1 + relative)
        z = np.r_[0, new_gaps.cumsum()]
        z += (here.z + z_change - z)[len(z) // 2]
        trial = _Likelihood(family, counts, here.parameters + change, z.clip(-30, 30))
        if trial.loglik > here.loglik + gain / 10:
            here, damping = trial, max(damping / 5, 1e-9)
        else:
            damping = max(6 * damping, 1e-4)
    return here


class FittedArea(Figure):
    """The area under each series' fitted curve."""

    def __init__(self, readings: Readings, family: RocFamily) -> None:
        super().__init__(readings)
        absent, present = readings.histograms()
        self.family = family
        self.categories = [categories(absent[span], present[span]) for span in readings.bin_spans]
        self.fits = [fit_roc(family, *counts) for counts in self._counts(None)]

    def n_refits(self, resamples: int | None = None) -> int:
        """At most, for a bootstrap or else for the jackknife."""
        kinds = 2 * max(map(max, self.categories))
        jackknife = self.readings.n_cases if self.readings.has_clusters else kinds
        return len(self.fits) * (resamples or jackknife)

    def _counts(self, times: FloatArray | None) -> list[FloatArray]:
        histograms = self.readings.histograms(times)
        return [
            np.array([np.bincount(category, histogram[span]) for histogram in histograms])
            for category, span in zip(self.categories, self.readings.bin_spans, strict=True)
        ]

    def _refit(self, fit: RocFit, counts: FloatArray) -> float:
        if not counts.sum(axis=1).all():
            return np.nan
        used = np.flatnonzero(counts.sum(axis=0))[:-1]
        starts = [(parameters, z[used]) for parameters, z in fit.maxima]
        return fit_roc(self.family, counts[0], counts[1], starts).area

    def reweighted(self, times: FloatArray | None) -> FloatArray:
        if times is None:
            return np.array([fit.area for fit in self.fits])
        return np.array(
            [self._refit(*each) for each in zip(self.fits, self._counts(times), strict=True)]
        )

    def _changes(self) -> Any:
        """Cases of one class and category leave the same counts, so each kind is refitted once."""
        readings = self.readings
        if readings.has_clusters:
            return super()._changes()
        change = np.zeros(len(readings.score))
        for g, (fit, counts) in enumerate(zip(self.fits, self._counts(None), strict=True)):
            without = np.zeros(counts.shape)
            without[counts > 0] = without_one(partial(self._refit, fit), counts) - fit.area
            span = readings.spans[g]
            category = self.categories[g][readings.ranks[span]]
            change[span] = without[readings.is_diseased[span] * 1, category]
        return readings.matrix(np.nan_to_num(change))
