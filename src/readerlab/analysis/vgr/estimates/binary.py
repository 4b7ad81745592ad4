"""Logistic regression of the scores split at each cut-point. It holds for these readers only."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.grading.grades import Grades
from readerlab.analysis.vgr.design.study import GradingStudy
from readerlab.analysis.vgr.estimates.contrasts import PlannedContrast, main_families
from readerlab.analysis.vgr.estimates.effects import bias_reduced_cells, effect_row
from readerlab.analysis.vgr.models.fitted import PaperModel
from readerlab.analysis.vgr.paper.fit import fit_paper_model
from readerlab.core.errors import OptionError
from readerlab.core.mentions import mention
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
    options, binary = study.options, mention("binary")
    if study.is_pairs or options.link != "logit" or options.nominal or options.scale_effects:
        raise OptionError(
            f"{binary} is for single images with the logit link, and without "
            f"{mention('nominal')} or {mention('scale_effects')}."
        )
    study.ratings.require("case", f"{binary} conditions on the cases.")
    case = study.ratings.role("case").codes.astype(np.intp)
    work = len(study.ratings) * np.bincount(case).max() * study.conditions.fitted.shape[1] ** 2
    if len(study.ratings) > MAX_BINARY_READINGS or work > _MAX_CONDITIONAL_WORK:
        raise OptionError(
            f"{binary} is for small studies: at most {MAX_BINARY_READINGS:,} readings, and fewer "
            f"when each case has many conditions. Use {mention('nominal')} to see effects at each "
            "cut-point."
        )
    columns = study.conditions.fitted[study.conditions.setting]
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
        conditional = fit_conditional(columns, success, case)
        for each in (each for family in main_families(split) for each in family):
            if (contrast := each.contrast) is None:
                continue
            labels = {"at_least": name, **each.labels()}
            ordinary = effect_row(PaperModel(paper), contrast) | bias_reduced_cells(paper, contrast)
            rows["binary"].append(labels | ordinary)
            rows["conditional"].append(labels | _conditional(conditional, contrast, options.level))
            rows["exact"].append(labels | _exact(study, each, success, case))
    return {name: pd.DataFrame(found) for name, found in rows.items() if found}


def _conditional(fit: ConditionalFit, contrast: FloatArray, level: float) -> dict[str, float]:
    slopes = contrast[1:]  # the cut-point is conditioned away
    estimate = Estimate(float(slopes @ fit.coefficients), float(slopes @ fit.covariance @ slopes))
    if estimate.variance > UNBOUNDED_VARIANCE:
        estimate = Estimate(np.nan, np.nan)
    return {**estimate.summary(level), "loglik": fit.loglik}


def _exact(
    study: GradingStudy, planned: PlannedContrast, success: BoolArray, case: IntArray
) -> dict[str, Any]:
    """Strata are the cases, divided further by the other conditions."""
    values = planned.factor.values[0]
    rows = (values == planned.level) | (values == planned.reference)
    strata = [codes[rows] for codes in (case, *study.other_conditions(planned.factor))]
    stratum = combined_codes(strata, int(rows.sum()))
    is_level = values[rows] == planned.level
    found = exact_odds_ratio(is_level, success[rows], stratum, study.options.level)
    return {**vars(found), "odds_ratio": np.exp(found.estimate)}
