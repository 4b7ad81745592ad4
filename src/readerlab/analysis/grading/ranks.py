"""Permutation tests on within-reader ranks. They hold for these readers only."""

from typing import Any

import numpy as np
import pandas as pd

from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray

FALLBACK_METHOD = (
    "Where the scores left no interval, the p-value came from a permutation test on within-reader "
    "ranks that exchanged conditions case by case"
)
_FALLBACK_PERMUTATIONS = 9_999

Samples = list[FloatArray]  # each case's difference, or the cases under each of the two levels


def fallback_p(samples: Samples, seed: int) -> float:
    """Cases with no difference add nothing. Without them, few remain, and the test is exact."""
    if len(samples) == 1 and len(samples[0]) > 1:
        samples = [samples[0][np.abs(samples[0]) > 1e-12]]
        if len(samples[0]) < 2:
            return 1.0
    return float(permute(samples, _FALLBACK_PERMUTATIONS, seed)["p"])


def permute(samples: Samples, n_resamples: int, seed: int) -> dict[str, Any]:
    from scipy import stats

    n_cases = sum(map(len, samples))
    if min(map(len, samples)) < 2:
        return {"n_cases": n_cases, "statistic": np.nan, "p": np.nan, "exact": False}

    def statistic(*groups: FloatArray, axis: int) -> FloatArray:
        return groups[0].mean(axis) - sum(group.mean(axis) for group in groups[1:])

    result = stats.permutation_test(
        samples,
        statistic,
        permutation_type="samples" if len(samples) == 1 else "independent",
        n_resamples=n_resamples,
        batch=max(1, 2_000_000 // n_cases),
        rng=seed,
    )
    is_exact = len(result.null_distribution) < n_resamples
    return {
        "n_cases": n_cases,
        "statistic": result.statistic,
        "p": result.pvalue,
        "exact": is_exact,
    }


def rank_summaries(
    case: IntArray, stratum: IntArray, is_level: BoolArray, grade: IntArray
) -> Samples:
    """Scores become ranks within each stratum: a reader, and a setting of the other conditions.

    Gives each case's mean difference or, if few cases have both levels, each level's case means.
    """
    frame = pd.DataFrame({"case": case, "stratum": stratum, "is_level": is_level, "grade": grade})
    frame = frame[frame.groupby("stratum")["is_level"].transform("nunique") == 2]
    if frame.empty:
        return [np.zeros(0)]
    by_stratum = frame.groupby("stratum")["grade"]
    frame = frame.assign(rank=(by_stratum.rank() - 0.5) / by_stratum.transform("size"))
    ranks = frame.pivot_table("rank", ["case", "stratum"], "is_level").set_axis(
        ["reference", "level"], axis=1
    )
    differences = (ranks["level"] - ranks["reference"]).groupby("case").mean().dropna()
    means = ranks.groupby("case").mean()
    apart = [
        means[side][means.isna().any(axis=1)].dropna().to_numpy() for side in ("level", "reference")
    ]
    return [differences.to_numpy()] if 2 * len(differences) >= min(map(len, apart)) else apart
