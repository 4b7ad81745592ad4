"""The empirical ROC curve and its area.

The success s(i, j) is 1, 1/2 or 0 as diseased case j is scored above, equal to or below
non-diseased case i. The AUC is its mean (Bamber 1975).
"""

from dataclasses import dataclass

import numpy as np

from readerlab.numerics.arrays import BoolArray, FloatArray
from readerlab.numerics.readings import Readings


@dataclass(frozen=True)
class Placements:
    readings: Readings
    successes: FloatArray  # per reading: s summed over the other class
    n_absent: FloatArray  # per series
    n_present: FloatArray
    auc: FloatArray


def placements(readings: Readings) -> Placements:
    """Every series must hold cases of both classes."""
    successes = np.empty(len(readings.score))
    for span in readings.spans:
        ranks, present = readings.ranks[span], readings.is_diseased[span]
        absent_at = np.bincount(ranks, ~present)
        present_at = np.bincount(ranks, present)
        absent_below = absent_at.cumsum() - absent_at / 2
        present_above = present_at.sum() - present_at.cumsum() + present_at / 2
        successes[span] = np.where(present, absent_below[ranks], present_above[ranks])
    n_absent = readings.total(~readings.is_diseased)
    n_present = readings.total(readings.is_diseased)
    auc = readings.total(successes) / (2 * n_absent * n_present)
    return Placements(readings, successes, n_absent, n_present, auc)


def jackknife_covariance(placed: Placements) -> FloatArray:
    """Covariance of the series' AUCs from leaving out one case at a time, in closed form."""
    readings, series = placed.readings, placed.readings.series
    n_absent, n_present = placed.n_absent[series], placed.n_present[series]
    own = np.where(readings.is_diseased, n_present, n_absent)
    other = n_absent + n_present - own
    # The only case of its class sits exactly on the AUC, so it adds nothing.
    change = (placed.auc[series] - placed.successes / other) / np.maximum(own - 1, 1)
    return readings.products(change) * (1 - 1 / readings.n_cases)


def operating_points(
    scores: FloatArray, diseased: BoolArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Thresholds from infinity downward, with FPF and TPF; positive means score >= threshold."""
    negated, ranks = np.unique(-scores, return_inverse=True)
    false, true = (np.r_[0, np.bincount(ranks, kind).cumsum()] for kind in (~diseased, diseased))
    return np.r_[np.inf, -negated], false / false[-1], true / true[-1]


def average_curve(
    curves: list[tuple[FloatArray, FloatArray]], weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Average (FPF, TPF) curves along lines of constant FPF + TPF, which keeps the mean area."""
    along = np.unique(np.concatenate([fpf + tpf for fpf, tpf in curves]))
    if len(along) > 2001:
        along = np.linspace(0, 2, 2001)
    mean_tpf = weights @ np.array([np.interp(along, fpf + tpf, tpf) for fpf, tpf in curves])
    return along - mean_tpf, mean_tpf
