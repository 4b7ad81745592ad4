"""Logistic regression of the scores split at each cut-point. It holds for these readers only."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.grading.grades import Grades
from readerlab.analysis.vgr import effects
from readerlab.analysis.vgr.effects import Comparison
from readerlab.analysis.vgr.fixed import fit_paper_model
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.models import PaperModel
from readerlab.core.errors import OptionError
from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.codes import combined_codes
from readerlab.numerics.inference.intervals import Estimate
from readerlab.numerics.ordinal.conditional_logistic import (
    ConditionalFit,
    exact_odds_ratio,
    fit_conditional,
)
from readerlab.numerics.ordinal.cumulative_link import UNBOUNDED_VARIANCE, Cuts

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


def _exact_row(
    study: GradingStudy, comparison: Comparison, success: BoolArray, case: IntArray
) -> dict[str, Any]:
    """Strata are the cases, divided further by the other conditions."""
    values = comparison.factor.values[0]
    rows = (values == comparison.level) | (values == comparison.reference)
    stratum = combined_codes(
        [codes[rows] for codes in (case, *study.other_conditions(comparison.factor))],
        int(rows.sum()),
    )
    found = exact_odds_ratio(
        values[rows] == comparison.level, success[rows], stratum, study.options.level
    )
    return {**vars(found), "odds_ratio": np.exp(found.estimate)}
