"""Answers that are a ratio of two contrasts: a dose reduction, and a quadratic's optimum."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.old_rows import comparison_name
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.vgr.effects import Comparison, slope_contrast
from readerlab.analysis.vgr.models import FittedModel
from readerlab.analysis.vgr.variables import Variable
from readerlab.core.phrases import listed, percent
from readerlab.core.result import Note
from readerlab.numerics.arrays import FloatArray

_DOSE_COLUMNS = ["estimate", "se", "df", "low", "high", "p", "extrapolated", "from_dose"]
_DOSE_COLUMNS += ["slope", "reference_slope"]


@dataclass(frozen=True)
class Ratio:
    value: float = np.nan
    se: float = np.nan  # by the delta method
    df: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan


def fieller(model: FittedModel, numerator: FloatArray, denominator: FloatArray) -> Ratio:
    """The interval holds each r at which the model's own test accepts numerator = r x denominator.

    It has no limits when the denominator could be zero.
    """
    from scipy.optimize import brentq

    alpha = 1 - model.study.options.level
    top, bottom = model.estimate(numerator), model.estimate(denominator)
    value = top.value / bottom.value
    at_estimate = model.estimate(numerator - value * denominator)
    se = at_estimate.se / abs(bottom.value)

    def excess(ratio: float) -> float:
        return model.estimate(numerator - ratio * denominator).p - alpha

    limits = [np.nan, np.nan]
    for end, side in enumerate((-1, 1)) if bottom.p < alpha and se > 0 else ():
        reach = value + side * se * np.r_[0, 2.0 ** np.arange(1, 40)]
        outside = next((i for i in range(1, len(reach)) if excess(reach[i]) < 0), 0)
        if outside:
            limits[end] = brentq(excess, reach[outside - 1], reach[outside], xtol=1e-9 * se)
    return Ratio(value, se, at_estimate.df, limits[0], limits[1], top.p)


def dose_reductions(
    model: FittedModel, families: list[list[Comparison]]
) -> tuple[pd.DataFrame, list[Note]]:
    """The share of the dose that each level can give up and still match its reference.

    Quality is equal when the dose is multiplied by exp(-b / a), where b is the level's effect and
    a is its slope on log dose. At no stated dose, a is the mean of the two levels' slopes, which
    gives the gap between their lines in the middle of the doses studied.
    """
    study, dose = model.study, model.study.specification.dose
    assert dose is not None
    every = [each for family in families for each in family if _has_reference_dose(each, dose)]
    rows = [_dose_row(model, each, dose) for each in every]
    within = ["within"] * any(each.within for each in every)
    table = pd.DataFrame(rows, columns=["factor", "level", "reference", *within, *_DOSE_COLUMNS])
    beyond = [comparison_name(row) for row in records(table) if row.extrapolated]
    is_usable = bool(
        table["estimate"].notna().any() or (table["slope"] * study.options.sign > 0).any()
    )
    return table, list(_dose_notes(table, dose, is_usable, beyond, study.is_pairs))


def _doses_of(each: Comparison, level: int, dose: Variable) -> FloatArray:
    return dose.values[each.factor.values == level]


def _has_reference_dose(each: Comparison, dose: Variable) -> bool:
    """A reduction is only given from a dose at which the reference was studied."""
    doses = _doses_of(each, each.reference, dose)
    return dose not in each.at or doses.min() <= each.at[dose] <= doses.max()


def _dose_row(model: FittedModel, each: Comparison, dose: Variable) -> dict[str, Any]:
    study, ratio = model.study, Ratio()
    at = {variable: value for variable, value in each.at.items() if variable is not dose}
    own, other = (
        slope_contrast(study, dose, {**at, each.factor: level})
        for level in (each.level, each.reference)
    )
    if dose not in each.at:
        own = other = (
            slope_contrast(study, dose, at) if own is None or other is None else (own + other) / 2
        )
    slope, reference_slope = (
        np.nan if c is None or model.is_unbounded(c) else model.estimate(c).value
        for c in (own, other)
    )
    is_finite = each.contrast is not None and not model.is_unbounded(each.contrast)
    if is_finite and slope * study.options.sign > 0:
        assert own is not None and each.contrast is not None
        ratio = fieller(model, each.contrast, own)
    is_beyond = abs(ratio.value) > np.ptp(dose.values)
    if dose in each.at:
        doses, matching = _doses_of(each, each.level, dose), each.at[dose] - ratio.value
        is_beyond = matching < doses.min() or matching > doses.max()
    kept, low, high = np.exp(-np.clip([ratio.value, ratio.low, ratio.high], -700, 700))
    return {
        **each.labels(),
        "within": each.within,
        "estimate": 1 - kept,
        "se": kept * ratio.se,
        "df": ratio.df,
        "low": 1 - low,
        "high": 1 - high,
        "p": ratio.p,
        "extrapolated": bool(is_beyond),
        "from_dose": dose.in_units(each.at[dose]) if dose in each.at else np.nan,
        "slope": slope,
        "reference_slope": reference_slope,
    }


def _dose_notes(
    table: pd.DataFrame, dose: Variable, is_usable: bool, beyond: list[str], is_pairs: bool
) -> Iterator[Note]:
    if table.empty:
        yield Note(
            "no_dose_reduction",
            "A dose reduction needs a second condition, such as the reconstruction, whose levels "
            "are compared at all cut-points alike, and so not in --nominal.",
            caution=True,
        )
    elif not is_usable:
        yield Note(
            "no_dose_reduction",
            "There is no dose reduction, because the images were not graded steadily better with "
            f"more {dose.column}. Check {'--positive' if is_pairs else '--direction'}, which says "
            "which way the scores run.",
            caution=True,
        )
    elif table["low"].isna().any():
        yield Note(
            "unbounded_dose_reduction",
            f"A dose reduction has no confidence limits when the effect of {dose.column} is itself "
            "not significant, or the comparison has no finite estimate. Do not act on it.",
            caution=True,
        )
    if beyond:
        yield Note(
            "dose_extrapolated",
            f"For {listed(beyond)}, the equivalent dose lies further off than the doses studied "
            f"reach (the lowest is {percent(round(np.exp(-np.ptp(dose.values)), 2))} of the "
            "highest). That is an extrapolation.",
            caution=True,
        )


def optima(model: FittedModel) -> tuple[pd.DataFrame, list[Note]]:
    """The best value of each covariate that has a square, averaged over what it interacts with."""
    study, rows, notes = model.study, [], []
    for covariate in dict.fromkeys(
        v for t in study.conditions.terms for v, power in t.parts if power == 2
    ):
        below, middle, above = (
            study.conditions.point({covariate: covariate.centre + step * covariate.spread})
            for step in (-1, 0, 1)
        )
        slope, bend = (
            study.contrast((above - below) / 2),
            study.contrast(2 * middle - above - below),
        )
        ratio, problem = Ratio(), "the scores do not rise to a best value and fall again"
        if slope is None or bend is None or model.is_unbounded(bend):
            problem = "the readings do not determine its curve"
        elif model.estimate(bend).value * model.study.options.sign > 0:
            ratio, problem = fieller(model, slope, bend), ""
        best, low, high = (
            covariate.centre + r * covariate.spread for r in (ratio.value, ratio.low, ratio.high)
        )
        is_within = bool(covariate.values.min() <= best <= covariate.values.max())
        rows.append((covariate.column, *map(covariate.in_units, (best, low, high)), is_within))
        if problem:
            notes.append(Note("no_optimum", f"{covariate.column} has no optimum: {problem}.", True))
        elif np.isnan(low):
            message = (
                f"The optimum of {covariate.column} has no confidence limits, because the curve "
                "is not significantly bent."
            )
            notes.append(Note("unbounded_optimum", message, caution=True))
        if not (problem or is_within):
            message = (
                f"The optimum of {covariate.column} lies outside the values studied. That is an "
                "extrapolation."
            )
            notes.append(Note("optimum_extrapolated", message, caution=True))
    return pd.DataFrame(rows, columns=["term", "estimate", "low", "high", "within_range"]), notes
