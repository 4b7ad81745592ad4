"""Logistic regression conditional on each stratum's successes, which removes its intercept."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.ordinal.cumulative_link import RIDGE


@dataclass(frozen=True)
class ConditionalFit:
    coefficients: FloatArray
    covariance: FloatArray
    loglik: float


def fit_conditional(columns: FloatArray, success: BoolArray, stratum: IntArray) -> ConditionalFit:
    """The exact conditional likelihood, with large-sample standard errors."""
    from scipy.optimize import minimize

    sizes, totals = np.bincount(stratum), np.bincount(stratum, success).astype(int)
    order = np.argsort(stratum, kind="stable")
    place = np.arange(len(order)) - (sizes.cumsum() - sizes)[stratum[order]]
    design = np.zeros((len(sizes), sizes.max(), columns.shape[1]))
    design[stratum[order], place] = columns[order]
    present = np.arange(sizes.max()) < sizes[:, None]
    observed = columns[success].sum(axis=0)

    @cache  # SciPy asks for the information at the points where it has asked for the loss
    def moments(*at: float) -> tuple[float, FloatArray, FloatArray]:
        return _subset_moments(design, np.where(present, design @ at, -np.inf), totals)

    def loss(at: FloatArray) -> tuple[float, FloatArray]:
        log_sum, mean, _ = moments(*at)
        return log_sum - observed @ at + RIDGE * (at @ at) / 2, mean - observed + RIDGE * at

    def information(at: FloatArray) -> FloatArray:
        return moments(*at)[2] + RIDGE * np.eye(len(at))

    start = np.zeros(len(observed))
    best = minimize(loss, start, method="trust-exact", jac=True, hess=information, tol=1e-10).x
    loglik = float(observed @ best - moments(*best)[0])
    return ConditionalFit(best, np.linalg.inv(information(best)), loglik)


def _subset_moments(
    design: FloatArray, log_odds: FloatArray, totals: IntArray
) -> tuple[float, FloatArray, FloatArray]:
    """Over all ways to place a stratum's successes: the log normaliser, and the mean and covariance
    of the summed columns. Rows join one at a time; results are summed over strata."""
    n_strata, n_rows, n_columns = design.shape
    shape = (n_strata, totals.max() + 1)
    log_sum = np.full(shape, -np.inf)
    log_sum[:, 0] = 0
    mean, spread = np.zeros((*shape, n_columns)), np.zeros((*shape, n_columns, n_columns))
    for row in range(n_rows):
        taken = log_sum[:, :-1] + log_odds[:, row, None]
        log_sum[:, 1:] = np.logaddexp(log_sum[:, 1:], taken)
        share = np.exp(taken - np.where(np.isfinite(taken), log_sum[:, 1:], 0))[..., None]
        gap = mean[:, :-1] + design[:, row, None] - mean[:, 1:]
        between = (1 - share[..., None]) * gap[..., None] * gap[..., None, :]
        spread[:, 1:] += share[..., None] * (spread[:, :-1] - spread[:, 1:] + between)
        mean[:, 1:] += share * gap
    reached = np.arange(n_strata), totals
    return float(log_sum[reached].sum()), mean[reached].sum(axis=0), spread[reached].sum(axis=0)


@dataclass(frozen=True)
class ExactOddsRatio:
    """On the log scale. With the statistic at an extreme, the estimate is median-unbiased."""

    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan
    median_unbiased: bool = False


def exact_odds_ratio(
    exposed: BoolArray, success: BoolArray, stratum: IntArray, level: float
) -> ExactOddsRatio:
    """From the exact distribution of the number of exposed successes, given all margins."""
    from scipy.optimize import brentq

    margins = (np.bincount(stratum, flags).astype(int) for flags in (exposed, ~exposed, success))
    log_null, observed = np.zeros(1), int((exposed & success).sum())
    for n_exposed, n_other, total in zip(*margins, strict=True):
        count = np.arange(max(0, total - n_other), min(n_exposed, total) + 1)
        observed -= count[0]
        log_ways = _log_choose(n_exposed, count) + _log_choose(n_other, total - count)
        shifted = [
            np.pad(log_null + ways, (i, len(count) - 1 - i), constant_values=-np.inf)
            for i, ways in enumerate(log_ways)
        ]
        log_null = np.logaddexp.reduce(shifted)
    if len(log_null) == 1:
        return ExactOddsRatio()
    support = np.arange(len(log_null))

    def solve(weights: np.ndarray, target: float) -> float:
        return float(
            brentq(lambda b: special.softmax(log_null + b * support) @ weights - target, -60, 60)
        )

    at_least, at_most, tail = support >= observed, support <= observed, (1 - level) / 2
    is_extreme = at_least.all() or at_most.all()
    return ExactOddsRatio(
        estimate=solve(support == observed, 0.5) if is_extreme else solve(support, observed),
        low=-np.inf if at_least.all() else solve(at_least, tail),
        high=np.inf if at_most.all() else solve(at_most, tail),
        p=min(1.0, float(special.softmax(log_null)[log_null <= log_null[observed] + 1e-7].sum())),
        median_unbiased=bool(is_extreme),
    )


def _log_choose(n: int, k: IntArray) -> FloatArray:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
