"""Detectability at each level, and the line through the origin that the ideal observer follows."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from readerlab.numerics.arrays import BoolArray, FloatArray
from readerlab.numerics.inference.intervals import chi_squared_p, critical_value
from readerlab.numerics.links import normal_density
from readerlab.numerics.psychometric.curve import forced_choice_pc
from readerlab.numerics.psychometric.fit import Counts, pearson_test
from readerlab.numerics.psychometric.search import outermost_roots
from readerlab.numerics.roc.figures_of_merit import Wilcoxon
from readerlab.numerics.roc.readings import Readings

_LOG_D_PRIMES = np.linspace(-8, 8, 161)
_STRIDES = 0.01 * 2.0 ** np.arange(11)


@dataclass(frozen=True)
class Line:
    """d' = slope x level. A lower limit of zero means that chance is not ruled out."""

    slope: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_fit: float = np.nan


def forced_choice_line(
    counts: Counts, alternatives: int, lapse: float, level: float, rng: np.random.Generator
) -> Line:
    """By maximum likelihood, with profile limits. `counts.x` holds positive levels."""
    guess = 1 / alternatives

    def proportion(log_slope: float) -> FloatArray:
        attentive = forced_choice_pc(np.exp(log_slope) * counts.x, alternatives)
        return guess + (1 - lapse / (1 - guess)) * (attentive - guess)

    def deviance(log_slope: float) -> float:
        p = proportion(log_slope)
        return float(counts.deviance(p, (1 - p).clip(1e-15)))

    grid = _LOG_D_PRIMES - np.log(counts.x).mean()
    values = np.array([deviance(each) for each in grid])
    best = grid[values.argmin()]
    found = optimize.minimize_scalar(
        deviance, bounds=(best - 0.1, best + 0.1), method="bounded", options={"xatol": 1e-9}
    )
    allowed = found.fun + special.chdtri(1, 1 - level)
    low, high = np.exp(outermost_roots(lambda each: deviance(each) - allowed, found.x, _STRIDES))
    if values[-1] < found.fun + 1e-6:
        return Line(low=low)
    if values.argmin() == 0:
        return Line(0.0, 0.0, high)
    p, p_fit = proportion(found.x), np.nan
    if len(p) > 1:
        jacobian = (proportion(found.x + 1e-5) - p)[:, None]
        p_fit = pearson_test(counts, p, 1 - p, jacobian, rng)[1]
    return Line(float(np.exp(found.x)), 0.0 if values[0] < allowed else low, high, p_fit)


@dataclass(frozen=True)
class Area:
    """An AUC, with each trial's share of its error: products of shares sum to covariances."""

    value: float
    shares: FloatArray
    n_pairs: float  # the harmonic mean of the numbers of trials with and without the signal


def _area(value: float, absent: BoolArray, present: BoolArray, by_trial: FloatArray) -> Area:
    shares = np.zeros(len(absent))
    for rows in (absent, present):
        n = rows.sum()
        shares[rows] = (by_trial[rows] - by_trial[rows].mean()) / np.sqrt(n * max(n - 1, 1))
    return Area(value, shares, 2 / (1 / absent.sum() + 1 / present.sum()))


def rating_area(scores: FloatArray, absent: BoolArray, present: BoolArray) -> Area:
    """The empirical AUC, with the placements of DeLong et al. (1988)."""
    used = absent | present
    n = int(used.sum())
    auc = Wilcoxon(
        Readings(np.zeros(n, int), np.arange(n), scores[used], present[used], np.ones(n), 1, n)
    )
    wins = np.zeros(len(scores))
    wins[used] = auc.successes / np.where(present[used], absent.sum(), present.sum())
    return _area(float(auc.estimate[0]), absent, present, wins)


def yes_no_area(says_yes: BoolArray, absent: BoolArray, present: BoolArray) -> Area:
    """The area under the equal-variance binormal curve through the one operating point.

    A rate of 0 or 1 is moved in by half a trial.
    """
    z_false, z_hit = (
        special.ndtri(np.clip(says_yes[rows].sum(), 0.5, rows.sum() - 0.5) / rows.sum())
        for rows in (absent, present)
    )
    z = (z_hit - z_false) / np.sqrt(2)
    pull = np.where(present, np.exp((z_hit**2 - z**2) / 2), -np.exp((z_false**2 - z**2) / 2))
    return _area(float(special.ndtr(z)), absent, present, pull * says_yes / np.sqrt(2))


def area_line(levels: FloatArray, areas: list[Area], level: float) -> tuple[Line, FloatArray]:
    """The line, and each trial's share of the error in its slope.

    The weights come from the line and not from the areas' own variances, which would favour the
    areas that came out high. Trials that several levels share are allowed for.
    """
    values, shares = np.array([a.value for a in areas]), np.array([a.shares for a in areas])
    n_pairs = np.array([area.n_pairs for area in areas])

    def steepness_and_weight(slope: float) -> tuple[FloatArray, FloatArray]:
        z = (slope * levels / np.sqrt(2)).clip(-6, 6)
        steepness = levels * normal_density(z) / np.sqrt(2)
        return steepness, n_pairs * steepness / (special.ndtr(z) * special.ndtr(-z))

    def misfit(slope: float) -> FloatArray:
        return values - forced_choice_pc(slope * levels, 2)

    def pull(slope: float) -> float:
        return float(steepness_and_weight(slope)[1] @ misfit(slope))

    steepest = 8 / levels.min()
    if pull(steepest) >= 0 or pull(-steepest) <= 0:
        return Line(), np.zeros(shares.shape[1])
    slope = float(optimize.brentq(pull, -steepest, steepest, xtol=1e-13 * steepest))
    steepness, weight = steepness_and_weight(slope)
    errors = weight @ shares / (weight @ steepness)
    se = float(np.linalg.norm(errors)) or np.nan
    margin = critical_value(np.inf, level) * se
    p_fit = _line_test(misfit(slope), steepness, shares, 1 - values + misfit(slope), n_pairs)
    return Line(max(slope, 0.0), max(slope - margin, 0.0), max(slope + margin, 0.0), p_fit), errors


def _line_test(
    misfit: FloatArray, steepness: FloatArray, shares: FloatArray, short: FloatArray, n: FloatArray
) -> float:
    """Over the levels where the line leaves enough errors for a normal approximation."""
    usable = (short * n >= 3) & shares.any(axis=1)
    if usable.sum() < 2:
        return np.nan
    inverse = np.linalg.pinv(shares[usable] @ shares[usable].T)
    misfit, along = misfit[usable], inverse @ steepness[usable]
    statistic = misfit @ inverse @ misfit - (along @ misfit) ** 2 / (along @ steepness[usable])
    return chi_squared_p(statistic, usable.sum() - 1)


def squared_ratio(top: tuple[float, ...], bottom: tuple[float, ...]) -> tuple[float, float, float]:
    """The square of a ratio of independent estimates, each given with its low and high limit.

    The distances to the limits add in squares on the log scale (Zou and Donner 2008).
    """
    if not 0 < bottom[0] < np.inf:
        return np.nan, np.nan, np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        (a, a_low, a_high), (b, b_low, b_high) = np.log(np.clip([top, bottom], 0, None))
        low, high = a - b - np.hypot(a - a_low, b_high - b), a - b + np.hypot(a_high - a, b - b_low)
        if not np.isfinite(a):  # at chance or without an error, only the limits are of use
            low, high = a_low - b_high, a_high - b_low
    found = np.exp(2 * np.array([a - b, low, high]))
    estimate, low, high = np.where(np.isfinite(found), found, np.nan).tolist()
    return estimate, low, high
