"""Comparisons of levels and slopes of covariates, under the chosen model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from readerlab.analysis.comparing.comparisons import level_pairs, spoken
from readerlab.analysis.comparing.old_margins import margin_p_values, with_verdicts
from readerlab.analysis.comparing.old_rows import comparisons_table
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.grading.ranks import fallback_p
from readerlab.analysis.vgr.fixed import FixedFit
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.models import FittedModel, PaperModel, ReaderCaseModel
from readerlab.analysis.vgr.permutation import samples_of
from readerlab.analysis.vgr.variables import Variable
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference import intervals as inference
from readerlab.numerics.inference.intervals import Estimate

_EXTRA = ["odds_ratio", "odds_ratio_low", "odds_ratio_high", "low_adjusted", "high_adjusted"]
_FLAGS = ["separated", "permuted"]
_MARGIN = ["p_non_inferiority", "p_equivalence"]
_MOST_COVARIATE_VALUES = 6

Setting = Mapping[Variable, float]
Modifiers = Mapping[Variable, Sequence[Variable]]  # what each one's effect clearly depends on
# What an average covers: all levels of the other factors, some, or none, so that it needs a model.
Basis = Literal["all", "some", "additive"]


@dataclass(frozen=True)
class Comparison:
    factor: Variable
    level: int
    reference: int
    contrast: FloatArray | None  # None if the design cannot give it
    within: str = ""
    at: Setting = field(default_factory=dict)
    basis: Basis = "all"

    def labels(self) -> dict[str, str]:
        levels = self.factor.levels
        return {
            "factor": self.factor.column,
            "level": levels[self.level],
            "reference": levels[self.reference],
        }


def pairs(study: GradingStudy, factor: Variable, at: Setting | None = None) -> list[Comparison]:
    at, found = at or {}, []
    settings = _averaged_over(study, factor, at)
    points = np.array(
        [
            [study.conditions.point({**each, factor: level}) for each in settings]
            for level in range(len(factor.levels))
        ]
    )
    for level, base in level_pairs(len(points), factor.reference):
        is_silent = [_both_extreme(study, factor, (level, base), each) for each in settings]
        contrast, basis = _average(study, points[level] - points[base], is_silent, not at)
        found.append(Comparison(factor, level, base, contrast, in_words(at), at, basis))
    return found


def _averaged_over(study: GradingStudy, variable: Variable, at: Setting) -> list[Setting]:
    """A formula is taken at its word: its averages are over every level, or do not exist."""
    partners = study.conditions.partners(variable) if study.has_chosen_terms else []
    return [{**at, **each} for each in _settings([v for v in partners if v.levels and v not in at])]


def _both_extreme(
    study: GradingStudy, factor: Variable, levels: tuple[int, int], at: Setting
) -> bool:
    """Whether both always got the top score here, or both the bottom one."""
    if study.is_pairs or not at:
        return False
    values = factor.values[0]
    grades = study.grades.code[study.rows_at(at) & ((values == levels[0]) | (values == levels[1]))]
    return bool((grades == 0).all() or (grades == len(study.grades) - 1).all())


def _average(
    study: GradingStudy, differences: FloatArray, is_silent: list[bool], is_overall: bool
) -> tuple[FloatArray | None, Basis]:
    """Over the settings that say something about the difference."""
    each = [study.contrast(difference) for difference in differences]
    shown = [contrast for contrast in each if contrast is not None]
    telling = [c for c, silent in zip(each, is_silent, strict=True) if c is not None and not silent]
    if used := telling or shown:
        return np.mean(used, axis=0), "all" if len(used) == len(each) else "some"
    if is_overall and study.has_chosen_terms:
        return study.contrast(differences.mean(axis=0), additive=True), "additive"
    return None, "all"


def main_families(study: GradingStudy) -> list[list[Comparison]]:
    """Each factor's pairs, averaged over whatever it interacts with."""
    return [
        pairs(study, factor)
        for factor in study.factors
        if factor not in study.specification.nominal
    ]


def nested_families(study: GradingStudy, modifiers: Modifiers) -> Iterator[list[Comparison]]:
    """Pairs at each setting of what the factor interacts with, or at its own cut-points."""
    for factor in study.factors:
        if factor in study.specification.nominal:
            yield from _at_each_cut(study, factor)
        for at in _partner_settings(study, factor, modifiers):
            yield pairs(study, factor, at)


def _partner_settings(
    study: GradingStudy, variable: Variable, modifiers: Modifiers
) -> list[Setting]:
    """Of those that matter, if they are only some, and then of all."""
    groups = (modifiers.get(variable, ()), study.conditions.partners(variable))
    return [at for group in dict.fromkeys(map(tuple, groups)) if group for at in _settings(group)]


def _settings(variables: Sequence[Variable]) -> list[Setting]:
    every = product(*map(_values_to_show, variables))
    return [dict(zip(variables, values, strict=True)) for values in every]


def in_words(at: Setting) -> str:
    return ", ".join(spoken(v.column, v.label(value)) for v, value in at.items())


def setting_names(variables: Sequence[Variable]) -> list[str]:
    """As they stand in the column `within`."""
    return [in_words(at) for at in _settings(variables)]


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
        if np.isfinite([row["low"], row["high"]]).any():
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
    """One row per comparison. P-values and verdicts are adjusted within each family."""
    options, rows = model.study.options, []
    for family in families:
        found = [comparison_row(model, each) for each in family]
        if options.margin:
            verdicts = with_verdicts(pd.DataFrame(found, columns=_MARGIN), options.level)
            found = [a | vars(b) for a, b in zip(found, records(verdicts), strict=True)]
        rows += _adjusted(found, len(family[0].factor.levels), options.level)
    types: dict[str, type] = dict.fromkeys(_EXTRA, float) | dict.fromkeys(_FLAGS, bool)
    if options.margin:
        types |= {_MARGIN[0]: float, "non_inferior": bool, _MARGIN[1]: float, "equivalent": bool}
    is_nested = any(row["within"] for row in rows)
    return comparisons_table(rows, ["within"] * is_nested + list(types)).astype(types)


def comparison_row(model: FittedModel, each: Comparison) -> dict[str, Any]:
    study = model.study
    row = {**each.labels(), "within": each.within, **effect_row(model, each.contrast)}
    row["permuted"] = False
    has_no_limits = each.contrast is not None and not np.isfinite([row["low"], row["high"]]).any()
    if has_no_limits and each.factor not in study.specification.nominal:
        samples = samples_of(study, each.factor, (each.level, each.reference), each.at)
        exact = fallback_p(samples, study.options.seed)
        # It speaks for these readers only, so it does not overrule the model's own test.
        if not (np.isnan(exact) or exact < row["p"]):
            row |= {"p": exact, "permuted": True}
    if not study.options.margin:
        return row
    if not study.has_verdict(row["factor"], row["reference"]):
        return row | dict.fromkeys(_MARGIN, np.nan)
    return row | _against_margin(model, each.contrast, row)


def _against_margin(
    model: FittedModel, contrast: FloatArray | None, row: Mapping[str, Any]
) -> dict[str, float]:
    """The test that gave the interval, made at the margin and at its inverse."""
    options = model.study.options
    assert options.margin
    one_sided = []
    for side in (options.sign, -options.sign):
        value = side * float(np.log(options.margin))
        found = Estimate(row["estimate"] - value, row["se"] ** 2, row["df"])
        if contrast is not None and row["separated"]:
            found = model.test_at(contrast, value)
        one_sided.append(float(special.stdtr(found.df, -side * found.value / found.se)))
    return margin_p_values(*one_sided)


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


def slope_contrast(study: GradingStudy, covariate: Variable, at: Setting) -> FloatArray | None:
    """Per unit of the covariate, at its mean, and averaged over the factors not in `at`."""
    above, below = (
        np.array(
            [
                study.conditions.point(
                    {**each, covariate: covariate.centre + side * covariate.spread}
                )
                for each in _averaged_over(study, covariate, at)
            ]
        )
        for side in (1, -1)
    )
    contrast, _ = _average(study, above - below, [False] * len(above), not at)
    return None if contrast is None else contrast / (2 * covariate.spread)


def slopes(model: FittedModel, modifiers: Modifiers | None = None) -> pd.DataFrame:
    """Per unit of each covariate, or per doubling of one that enters by its logarithm."""
    study, modifiers, rows = model.study, modifiers or {}, []
    for covariate in (v for v in study.compared if not v.levels):
        is_wanted = covariate in modifiers or not study.has_chosen_terms
        for at in [{}, *_partner_settings(study, covariate, modifiers) * is_wanted]:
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
                    "within": in_words(at),
                    **row,
                }
            )
    return pd.DataFrame(rows)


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
