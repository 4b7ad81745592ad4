"""Permutation tests for small studies. They hold for these readers only."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.comparisons import level_pairs
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.variables import Variable
from readerlab.core.errors import OptionError
from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.codes import combined_codes
from readerlab.numerics.inference.intervals import holm

FALLBACK_METHOD = (
    "Where the scores left no interval, the p-value came from a permutation test on within-reader "
    "ranks that exchanged conditions case by case"
)
_FALLBACK_PERMUTATIONS = 9_999

Samples = list[FloatArray]  # each case's difference, or the cases under each of the two levels


def permutation_tests(study: GradingStudy) -> pd.DataFrame:
    """Conditions are exchanged case by case, for all readers at once, as they agree on cases."""
    study.ratings.require("case", "--permutations exchanges conditions case by case.")
    tables, options = [], study.options
    for factor in study.factors:
        table = pd.DataFrame(
            {
                "factor": factor.column,
                "level": factor.levels[ends[0]],
                "reference": factor.levels[ends[1]],
                **_permute(
                    samples_of(study, factor, ends, {}), options.permutations or 0, options.seed
                ),
            }
            for ends in level_pairs(len(factor.levels), factor.reference)
        )
        tables.append(table.assign(p_adjusted=holm(table["p"].to_numpy())))
    if not tables:
        raise OptionError("--permutations compares levels, and the formula has only covariates.")
    return pd.concat(tables, ignore_index=True)


def fallback_p(samples: Samples, seed: int) -> float:
    """Cases with no difference add nothing. Without them, few remain, and the test is exact."""
    if len(samples) == 1 and len(samples[0]) > 1:
        samples = [samples[0][np.abs(samples[0]) > 1e-12]]
        if len(samples[0]) < 2:
            return 1.0
    return float(_permute(samples, _FALLBACK_PERMUTATIONS, seed)["p"])


def samples_of(
    study: GradingStudy, factor: Variable, ends: tuple[int, int], at: Mapping[Variable, float]
) -> Samples:
    """For a level and its reference, among the readings `at` these levels of other factors."""
    if study.is_pairs:
        return _pair_preferences(study, factor, ends, study.rows_at(at))
    values, reader = factor.values[0], study.ratings.role("reader").codes
    stratum = combined_codes([reader, *study.other_conditions(factor)], len(values))
    rows = np.isin(values, ends) & study.rows_at(at)
    return rank_summaries(
        study.units.codes[rows], stratum[rows], values[rows] == ends[0], study.grades.code[rows]
    )


def _permute(samples: Samples, n_resamples: int, seed: int) -> dict[str, Any]:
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


def _pair_preferences(
    study: GradingStudy, factor: Variable, ends: tuple[int, int], rows: BoolArray
) -> Samples:
    """Per case, the mean signed rank of the preferences in pairs that differ in this alone."""
    (left, right), grades = factor.values, study.grades
    toward = 1 * ((right == ends[0]) & (left == ends[1])) - ((left == ends[0]) & (right == ends[1]))
    toward *= rows
    for other in study.conditions.variables:
        toward *= (other.values[0] == other.values[1]) | (other is factor)
    preference = pd.Series((grades.scores[grades.code] - grades.centre) * toward)[toward != 0]
    signed = np.sign(preference) * preference.abs().rank(pct=True)
    return [signed.groupby(study.units.codes[toward != 0]).mean().to_numpy()]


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
