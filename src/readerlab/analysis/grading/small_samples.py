"""Methods for small studies, on request. All of them hold for the study's own readers only."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.grading import effects
from readerlab.analysis.grading.effects import Comparison
from readerlab.analysis.grading.fixed import fit_paper_model
from readerlab.analysis.grading.grades import Grades
from readerlab.analysis.grading.models import PaperModel
from readerlab.analysis.grading.study import GradingStudy
from readerlab.errors import OptionError
from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.conditional_logistic import (
    ConditionalFit,
    exact_odds_ratio,
    fit_conditional,
)
from readerlab.numerics.cumulative_link import UNBOUNDED_VARIANCE, Cuts
from readerlab.numerics.inference import Estimate, holm
from readerlab.ratings.duplicates import combined_codes

MAX_BINARY_READINGS = 20_000
_MAX_CONDITIONAL_WORK = 3e8


def binary_tables(study: GradingStudy) -> dict[str, pd.DataFrame]:
    """At each cut-point: ordinary, bias-reduced, conditional and exact logistic regression."""
    options = study.options
    if study.is_pairs or options.link != "logit" or options.nominal or options.scale_effects:
        raise OptionError(
            "--binary is for single images with the logit link, and without --nominal or "
            "--scale-effects."
        )
    study.ratings.require("case", "--binary conditions on the cases.")
    case = study.ratings.role("case").codes.astype(np.intp)
    work = len(study.ratings) * np.bincount(case).max() * study.conditions.fitted.shape[1] ** 2
    if len(study.ratings) > MAX_BINARY_READINGS or work > _MAX_CONDITIONAL_WORK:
        raise OptionError(
            f"--binary is for small studies: at most {MAX_BINARY_READINGS:,} readings, and fewer "
            "when each case has many conditions. Use --nominal to see effects at each cut-point."
        )
    rows: dict[str, list[dict[str, Any]]] = {"binary": [], "conditional": [], "exact": []}
    for cut, name in enumerate(study.grades.names[1:]):
        success = study.grades.code > cut
        split = replace(
            study,
            grades=Grades(success.astype(np.intp), np.arange(2.0), ("0", "1"), {}, 0.0),
            cuts=Cuts(np.ones((1, 1, 1)), study.cuts.group),
            cut_form="flexible",
        )
        paper = fit_paper_model(split)
        conditional = fit_conditional(
            study.conditions.fitted[study.conditions.setting], success, case
        )
        for each in (each for family in effects.main_families(split) for each in family):
            if each.contrast is None:
                continue
            labels, reduced = (
                {"at_least": name, **each.labels()},
                PaperModel(paper.bias_reduced).estimate(each.contrast),
            )
            rows["binary"].append(
                {
                    **labels,
                    **effects.effect_row(PaperModel(paper), each.contrast),
                    "bias_reduced": reduced.value,
                    "bias_reduced_se": reduced.se,
                }
            )
            rows["conditional"].append(
                {**labels, **_conditional_row(conditional, each.contrast[1:], options.level)}
            )
            rows["exact"].append({**labels, **_exact_row(study, each, success, case)})
    return {name: pd.DataFrame(found) for name, found in rows.items() if found}


def _conditional_row(fit: ConditionalFit, contrast: FloatArray, level: float) -> dict[str, float]:
    estimate = Estimate(
        float(contrast @ fit.coefficients), float(contrast @ fit.covariance @ contrast)
    )
    if estimate.variance > UNBOUNDED_VARIANCE:
        estimate = Estimate(np.nan, np.nan)
    return {**estimate.summary(level), "loglik": fit.loglik}


def _other_conditions(study: GradingStudy, comparison: Comparison) -> list[IntArray]:
    others = [v for v in study.conditions.variables if v is not comparison.factor]
    return [pd.factorize(v.values[0], sort=True)[0] for v in others]


def _exact_row(
    study: GradingStudy, comparison: Comparison, success: BoolArray, case: IntArray
) -> dict[str, Any]:
    """Strata are the cases, divided further by the other conditions."""
    values = comparison.factor.values[0]
    rows = (values == comparison.level) | (values == comparison.reference)
    stratum = combined_codes(
        [codes[rows] for codes in (case, *_other_conditions(study, comparison))], int(rows.sum())
    )
    found = exact_odds_ratio(
        values[rows] == comparison.level, success[rows], stratum, study.options.level
    )
    return {**vars(found), "odds_ratio": np.exp(found.estimate)}


def permutation_tests(study: GradingStudy) -> pd.DataFrame:
    """Conditions are exchanged case by case, for all readers at once, as they agree on cases."""
    study.ratings.require("case", "--permutations exchanges conditions case by case.")
    tables = []
    for factor in study.factors:
        family = effects.pairs(study, factor)
        table = pd.DataFrame([{**each.labels(), **_permute(study, each)} for each in family])
        tables.append(table.assign(p_adjusted=holm(table["p"].to_numpy())))
    if not tables:
        raise OptionError("--permutations compares levels, and the formula has only covariates.")
    return pd.concat(tables, ignore_index=True)


def _permute(study: GradingStudy, comparison: Comparison) -> dict[str, Any]:
    from scipy import stats

    samples = (
        _pair_preferences(study, comparison)
        if study.is_pairs
        else _rank_summaries(study, comparison)
    )
    n_cases, n_resamples = sum(map(len, samples)), int(study.options.permutations or 0)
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
        rng=study.options.seed,
    )
    is_exact = len(result.null_distribution) < n_resamples
    return {
        "n_cases": n_cases,
        "statistic": result.statistic,
        "p": result.pvalue,
        "exact": is_exact,
    }


def _pair_preferences(study: GradingStudy, comparison: Comparison) -> list[FloatArray]:
    """Per case, the mean signed rank of the preferences in pairs that differ in this alone."""
    (left, right), grades = comparison.factor.values, study.grades
    ends = comparison.level, comparison.reference
    toward = 1 * ((right == ends[0]) & (left == ends[1])) - ((left == ends[0]) & (right == ends[1]))
    for other in study.conditions.variables:
        toward *= (other.values[0] == other.values[1]) | (other is comparison.factor)
    preference = pd.Series((grades.scores[grades.code] - grades.centre) * toward)[toward != 0]
    signed = np.sign(preference) * preference.abs().rank(pct=True)
    return [signed.groupby(study.ratings.role("case").codes[toward != 0]).mean().to_numpy()]


def _rank_summaries(study: GradingStudy, comparison: Comparison) -> list[FloatArray]:
    """Scores become ranks within each reader and setting of the other conditions.

    Gives each case's mean difference if any case has both levels, and else each level's case means.
    """
    values, n = comparison.factor.values[0], len(study.ratings)
    frame = pd.DataFrame(
        {
            "case": study.ratings.role("case").codes,
            "stratum": combined_codes(
                [study.ratings.role("reader").codes, *_other_conditions(study, comparison)], n
            ),
            "is_level": values == comparison.level,
            "grade": study.grades.code,
        }
    )[(values == comparison.level) | (values == comparison.reference)]
    by_stratum = frame.groupby("stratum")["grade"]
    frame["rank"] = (by_stratum.rank() - 0.5) / by_stratum.transform("size")
    ranks = frame.pivot_table("rank", ["case", "stratum"], "is_level").set_axis(
        ["reference", "level"], axis=1
    )
    differences = (ranks["level"] - ranks["reference"]).groupby("case").mean().dropna()
    if len(differences):
        return [differences.to_numpy()]
    means = ranks.groupby("case").mean()
    return [means[side].dropna().to_numpy() for side in ("level", "reference")]
