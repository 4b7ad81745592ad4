"""The contrasts that compare levels and give slopes, whatever the model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal

import numpy as np

from readerlab.analysis.comparing.levels import level_pairs, spoken
from readerlab.analysis.vgr.design.study import GradingStudy
from readerlab.analysis.vgr.design.variables import Variable
from readerlab.numerics.arrays import FloatArray

_MOST_COVARIATE_VALUES = 6

Setting = Mapping[Variable, float]
Modifiers = Mapping[Variable, Sequence[Variable]]  # what each one's effect clearly depends on
# What an average covers: all levels of the other factors, some, or none, so that it needs a model.
Basis = Literal["all", "some", "additive"]


@dataclass(frozen=True)
class PlannedContrast:
    factor: Variable
    level: int
    reference: int
    contrast: FloatArray | None  # None if the design cannot give it
    within: str = ""
    at: Setting = field(default_factory=dict)
    basis: Basis = "all"

    def labels(self) -> dict[str, Any]:
        level, reference = (self.factor.levels[each] for each in (self.level, self.reference))
        return {"factor": self.factor.column, "level": level, "reference": reference}


Family = list[PlannedContrast]  # a factor's pairs of levels, in one setting


def pairs(study: GradingStudy, factor: Variable, at: Setting | None = None) -> Family:
    at, found = at or {}, []
    settings = _averaged_over(study, factor, at)
    points = [_points(study, settings, factor, level) for level in range(len(factor.levels))]
    for level, base in level_pairs(len(points), factor.reference):
        is_silent = [_both_extreme(study, factor, (level, base), each) for each in settings]
        contrast, basis = _average(study, points[level] - points[base], is_silent, not at)
        found.append(PlannedContrast(factor, level, base, contrast, in_words(at), at, basis))
    return found


def _points(
    study: GradingStudy, settings: list[Setting], variable: Variable, value: float
) -> FloatArray:
    return np.array([study.conditions.point({**each, variable: value}) for each in settings])


def _averaged_over(study: GradingStudy, variable: Variable, at: Setting) -> list[Setting]:
    """A formula is taken at its word: its averages are over every level, or do not exist."""
    partners = study.conditions.partners(variable) if study.options.chooses_terms else []
    return [
        {**at, **each} for each in settings_of([v for v in partners if v.levels and v not in at])
    ]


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
    if is_overall and study.options.chooses_terms:
        return study.contrast(differences.mean(axis=0), additive=True), "additive"
    return None, "all"


def main_families(study: GradingStudy) -> list[Family]:
    """Each factor's pairs, averaged over whatever it interacts with."""
    return [pairs(study, factor) for factor in study.plain_factors]


def nested_families(study: GradingStudy, modifiers: Modifiers) -> Iterator[Family]:
    """Pairs at each setting of what the factor interacts with, or at its own cut-points."""
    for factor in study.factors:
        if factor in study.specification.nominal:
            yield from _at_each_cut(study, factor)
        for at in partner_settings(study, factor, modifiers):
            yield pairs(study, factor, at)


def partner_settings(
    study: GradingStudy, variable: Variable, modifiers: Modifiers
) -> list[Setting]:
    """Of those that matter, if they are only some, and then of all."""
    groups = (modifiers.get(variable, ()), study.conditions.partners(variable))
    return [at for group in dict.fromkeys(map(tuple, groups)) if group for at in settings_of(group)]


def settings_of(variables: Sequence[Variable]) -> list[Setting]:
    every = product(*map(_values_to_show, variables))
    return [dict(zip(variables, values, strict=True)) for values in every]


def in_words(at: Setting) -> str:
    return ", ".join(spoken(v.column, v.label(value)) for v, value in at.items())


def _values_to_show(variable: Variable) -> FloatArray:
    values = np.unique(variable.values)
    if variable.levels or len(values) <= _MOST_COVARIATE_VALUES:
        return values
    return np.quantile(variable.values, [0.1, 0.5, 0.9], method="nearest")


def _at_each_cut(study: GradingStudy, factor: Variable) -> Iterator[Family]:
    cuts = [study.cuts_at(factor, level) for level in range(len(factor.levels))]
    padding = np.zeros(study.conditions.fitted.shape[1])
    for cut, name in enumerate(study.grades.names[1:]):
        within, shifts = f"score of at least {name}", [np.r_[-each[cut], padding] for each in cuts]
        yield [
            PlannedContrast(factor, level, base, shifts[level] - shifts[base], within)
            for level, base in level_pairs(len(cuts), factor.reference)
        ]


def slope_contrast(study: GradingStudy, covariate: Variable, at: Setting) -> FloatArray | None:
    """Per unit of the covariate, at its mean, and averaged over the factors not in `at`."""
    settings = _averaged_over(study, covariate, at)
    above, below = (
        _points(study, settings, covariate, covariate.centre + side * covariate.spread)
        for side in (1, -1)
    )
    contrast, _ = _average(study, above - below, [False] * len(above), not at)
    return None if contrast is None else contrast / (2 * covariate.spread)
