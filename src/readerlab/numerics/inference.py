"""Intervals, p-values and adjustments for several comparisons."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from readerlab.numerics.arrays import FloatArray

ZERO_VARIANCE = 1e-14  # below this, a variance of proportions or log odds is rounding error


@dataclass(frozen=True)
class Estimate:
    """An estimate with a t distribution; infinite df make it normal."""

    value: float
    variance: float
    df: float = np.inf

    @property
    def se(self) -> float:
        """NaN unless the variance is positive: zero would claim a certainty that no sample has."""
        return float(np.sqrt(self.variance)) if self.variance > ZERO_VARIANCE else np.nan

    @property
    def p(self) -> float:
        return float(2 * special.stdtr(self.df, -abs(self.value) / self.se))

    def summary(self, level: float) -> dict[str, float]:
        margin = critical_value(self.df, level) * self.se
        return {
            "estimate": self.value,
            "se": self.se,
            "df": np.nan if np.isnan(self.se) else self.df,
            "low": self.value - margin,
            "high": self.value + margin,
            "p": self.p,
        }


def critical_value(df: float, level: float) -> float:
    tail = (1 + level) / 2
    return float(special.ndtri(tail) if np.isinf(df) else special.stdtrit(df, tail))


def chi_squared_p(statistic: float, df: float) -> float:
    return float(special.chdtrc(df, max(statistic, 0.0))) if df > 0 else np.nan


def f_p(statistic: float, df: float, denominator_df: float) -> float:
    if np.isinf(denominator_df):
        return chi_squared_p(statistic * df, df)
    return float(special.fdtrc(df, denominator_df, statistic))


def holm(p: FloatArray) -> FloatArray:
    """Holm's (1979) adjustment. A missing p-value stays missing, and counts in the family."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted


def tukey(p: FloatArray, df: FloatArray, n_levels: int) -> FloatArray:
    """Adjust the p-values of all pairs of `n_levels` by the studentised range."""
    if n_levels == 2:
        return p
    from scipy.stats import studentized_range

    # The integral loses its digits in the far tail, where Bonferroni's bound is all but exact.
    adjusted = np.minimum(p * n_levels * (n_levels - 1) / 2, 1)
    for index in np.flatnonzero(p > 1e-10):
        spread = np.sqrt(2) * critical_value(df[index], 1 - p[index])
        tail = float(studentized_range.sf(spread, n_levels, df[index]))
        adjusted[index] = np.clip(tail, p[index], adjusted[index])
    return adjusted
