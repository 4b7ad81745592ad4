"""Comparisons of levels, slopes of covariates, and overall tests, under the chosen model."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparisons import comparisons_table, level_pairs, spoken
from readerlab.analysis.grading.fixed import FixedFit
from readerlab.analysis.grading.models import FittedModel, PaperModel, ReaderCaseModel
from readerlab.analysis.grading.study import GradingStudy
from readerlab.analysis.grading.variables import Variable
from readerlab.numerics import inference, pooling
from readerlab.numerics.arrays import FloatArray

_EXTRA = [
    "odds_ratio",
    "odds_ratio_low",
    "odds_ratio_high",
    "low_adjusted",
    "high_adjusted",
    "separated",
]
_MOST_COVARIATE_VALUES = 6


@dataclass(frozen=True)
class Comparison:
    factor: Variable
    level: int
    reference: int
    contrast: FloatArray | None  # None if the design cannot give it
    within: str = ""

    def labels(self) -> dict[str, str]:
        levels = self.factor.levels
        return {
            "factor": self.factor.column,
            "level": levels[self.level],
            "reference": levels[self.reference],
        }


def pairs(
    study: GradingStudy, factor: Variable, at: dict[Variable, float] | None = None, within: str = ""
) -> list[Comparison]:
    points = [
        study.conditions.point({**(at or {}), factor: level}) for level in range(len(factor.levels))
    ]
    return [
        Comparison(factor, level, base, study.contrast(points[level] - points[base]), within)
        for level, base in level_pairs(len(points), factor.reference)
    ]


def main_families(study: GradingStudy) -> list[list[Comparison]]:
    """Each factor's pairs, averaged over whatever it interacts with."""
    return [
        pairs(study, factor)
        for factor in study.factors
        if factor not in study.specification.nominal
    ]


def nested_families(study: GradingStudy) -> Iterator[list[Comparison]]:
    """Pairs at each setting of what the factor interacts with, or at its own cut-points."""
    for factor in study.factors:
        if factor in study.specification.nominal:
            yield from _at_each_cut(study, factor)
        for at, within in _partner_settings(study, factor):
            yield pairs(study, factor, at, within)


def _partner_settings(
    study: GradingStudy, variable: Variable
) -> Iterator[tuple[dict[Variable, float], str]]:
    terms = [term for term in study.conditions.terms if variable in term.variables]
    partners = list(dict.fromkeys(v for term in terms for v in term.variables if v is not variable))
    for values in product(*map(_values_to_show, partners)) if partners else ():
        at = dict(zip(partners, values, strict=True))
        yield at, ", ".join(spoken(v.column, v.label(value)) for v, value in at.items())


def _values_to_show(variable: Variable) -> FloatArray:
    values = np.unique(variable.values)
    if variable.levels or len(values) <= _MOST_COVARIATE_VALUES:
        return values
    return np.quantile(variable.values, [0.1, 0.5, 0.9], method="nearest")


def _at_each_cut(study: GradingStudy, factor: Variable) -> Iterator[list[Comparison]]:
    cuts = [study.cuts_at(factor, level) for level in range(len(factor.levels))]
    padding = np.zeros(study.conditions.fitted.shape[1])
    for cut, name in enumerate(study.grades.names[1:]):
        yield [
            Comparison(
                factor,
                level,
                base,
                np.r_[cuts[base][cut] - cuts[level][cut], padding],
                f"score of at least {name}",
            )
            for level, base in level_pairs(len(cuts), factor.reference)
        ]


def effect_row(model: FittedModel, contrast: FloatArray | None) -> dict[str, Any]:
    """An estimate with its interval and test; the bias-reduced one if it would be infinite."""
    options = model.study.options
    row: dict[str, Any] = dict.fromkeys(("estimate", "se", "df", "low", "high", "p"), np.nan)
    is_separated = contrast is not None and model.is_unbounded(contrast)
    if contrast is not None and is_separated:
        row["low"], row["high"], row["p"] = model.limits_and_p(contrast)
        if not np.isfinite([row["low"], row["high"]]).any():  # as when both levels are at the top
            row["low"] = row["high"] = row["p"] = np.nan
        else:
            reduced = PaperModel(model.paper.bias_reduced).estimate(contrast).value
            # With every score at an extreme, it can shrink past the limit that the data set.
            row["estimate"] = reduced if row["low"] < reduced < row["high"] else np.nan
    elif contrast is not None:
        row = model.estimate(contrast).summary(options.level)
    for log_odds, ratio in (
        ("estimate", "odds_ratio"),
        ("low", "odds_ratio_low"),
        ("high", "odds_ratio_high"),
    ):
        row[ratio] = (
            np.exp(min(row[log_odds], 700) if np.isfinite(row[log_odds]) else row[log_odds])
            if options.link == "logit"
            else np.nan
        )
    return {**row, "separated": is_separated}


def compare(model: FittedModel, families: list[list[Comparison]]) -> pd.DataFrame:
    """One row per comparison. P-values are adjusted within each family."""
    rows = []
    for family in families:
        found = [
            {**c.labels(), "within": c.within, **effect_row(model, c.contrast)} for c in family
        ]
        rows += _adjusted(found, len(family[0].factor.levels), model.study.options.level)
    is_nested = any(row["within"] for row in rows)
    table = comparisons_table(rows, ["within"] * is_nested + _EXTRA)
    return table.astype({**dict.fromkeys(_EXTRA[:-1], float), "separated": bool})


def _adjusted(rows: list[dict[str, Any]], n_levels: int, level: float) -> list[dict[str, Any]]:
    for row in rows:
        df = np.inf if row["separated"] else row["df"]
        row["p_adjusted"] = inference.tukey_p(row["p"], df, n_levels)
        margin = inference.tukey_critical_value(df, level, n_levels) * row["se"]
        row["low_adjusted"], row["high_adjusted"] = (
            row["estimate"] - margin,
            row["estimate"] + margin,
        )
    return rows


def slope_contrast(
    study: GradingStudy, covariate: Variable, at: dict[Variable, float]
) -> FloatArray | None:
    """Per unit of the covariate, at its mean."""
    above, below = (
        study.conditions.point({**at, covariate: covariate.centre + side * covariate.spread})
        for side in (1, -1)
    )
    contrast = study.contrast(above - below)
    return None if contrast is None else contrast / (2 * covariate.spread)


def slopes(model: FittedModel) -> pd.DataFrame:
    """Per unit of each covariate, or per doubling of one that enters by its logarithm."""
    study, rows = model.study, []
    for covariate in (v for v in study.conditions.variables if not v.levels):
        for at, within in [({}, ""), *_partner_settings(study, covariate)]:
            contrast = slope_contrast(study, covariate, at)
            # Tested per standard deviation, so that "unbounded" does not depend on the unit.
            step = np.log(2) if covariate.is_log else 1.0
            row = effect_row(model, None if contrast is None else contrast * covariate.spread)
            for name in ("estimate", "se", "low", "high"):
                row[name] *= step / covariate.spread
            with np.errstate(over="ignore"):
                for name in _EXTRA[:3]:
                    row[name] **= step / covariate.spread
            per = "doubling" if covariate.is_log else "unit"
            rows.append(
                {
                    "term": covariate.name,
                    "column": covariate.column,
                    "per": per,
                    "within": within,
                    **row,
                }
            )
    return pd.DataFrame(rows)


def overall_tests(model: ReaderCaseModel) -> pd.DataFrame:
    """Obuchowski and Rockette's F test of each term that no other term contains."""
    study, rows = model.study, []
    terms = study.conditions.terms
    for index, term in enumerate(terms):
        if any(other.contains(term) for other in terms if other is not term):
            continue
        places = study.n_cut_parameters + np.flatnonzero(study.conditions.owner == index)
        contrasts: FloatArray = np.eye(len(model.mixed.parameters))[places]
        statistic = denominator_df = np.nan
        if not any(map(model.is_unbounded, contrasts)):
            covariance = model.fit.information.shared_covariance[np.ix_(places, places)]
            contrasts = np.linalg.solve(np.linalg.cholesky(covariance), contrasts)
            scatters = [model.scatter(contrast) for contrast in contrasts]
            pooled = pooling.average([each.pooled for each in scatters])
            variance, df = pooled.guarded(sum(each.case_df for each in scatters))
            if variance > inference.ZERO_VARIANCE:
                statistic = np.mean((contrasts @ model.mixed.parameters) ** 2) / variance
                denominator_df = df
        p = inference.f_p(statistic, len(places), denominator_df)
        rows.append((term.name, statistic, len(places), denominator_df, p))
    return pd.DataFrame(rows, columns=["term", "statistic", "df", "denominator_df", "p"])


def reader_effects(model: ReaderCaseModel, families: list[list[Comparison]]) -> pd.DataFrame:
    """Each reader's own log odds ratio, to first order, which is how the test sees it."""
    readers = model.study.ratings.role("reader").categories
    rows = [
        {
            **each.labels(),
            "reader": reader,
            "estimate": each.contrast @ model.mixed.parameters + offset,
        }
        for family in families
        for each in family
        if each.contrast is not None and not model.is_unbounded(each.contrast)
        for reader, offset in zip(readers, model.scatter(each.contrast).reader_offsets, strict=True)
        if np.isfinite(offset)
    ]
    return pd.DataFrame(rows, columns=["factor", "level", "reference", "reader", "estimate"])


def separation(paper: FixedFit, families: list[list[Comparison]]) -> pd.DataFrame:
    """Comparisons whose maximum-likelihood estimate is infinite in the paper's model."""
    model, rows = PaperModel(paper), []
    for each in (each for family in families for each in family):
        if each.contrast is not None and model.is_unbounded(each.contrast):
            low, high, p = model.limits_and_p(each.contrast)
            row = {
                **each.labels(),
                "within": each.within,
                "low": low,
                "high": high,
                "p": p if np.isfinite([low, high]).any() else np.nan,
            }
            reduced = PaperModel(paper.bias_reduced).estimate(each.contrast)
            rows.append({**row, "bias_reduced": reduced.value, "bias_reduced_se": reduced.se})
    return pd.DataFrame(rows)
