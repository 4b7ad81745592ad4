"""What the models predict for each score, beside what the readers gave."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from readerlab.analysis.vgr.design.study import MOST_SET_VALUES, GradingStudy
from readerlab.analysis.vgr.design.variables import Variable
from readerlab.analysis.vgr.paper.fit import FixedFit
from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.ordinal.cumulative_link import grade_probabilities

MOST_SETTINGS = 500  # for which probabilities are listed


@dataclass(frozen=True)
class Grouping:
    """Readings grouped by one variable. A pair is turned to put the first named on the right."""

    variable: Variable
    names: list[str]
    group: IntArray  # -1 where a pair does not differ in the variable
    is_turned: BoolArray

    @property
    def counts(self) -> IntArray:
        return np.bincount(self.group + 1)[1:]


def paper_probabilities(paper: FixedFit, location: FloatArray | None = None) -> FloatArray:
    """Readings x grades."""
    model, parameters = paper.fit.model, paper.fit.parameters
    location = model.location(parameters) if location is None else location
    distance = paper.cutpoints[paper.structure.cuts.group] - location[:, None]
    scale = np.exp(model.log_scale.times(parameters[model.spans.scale]))
    return grade_probabilities(model.link, distance / scale[:, None])


def groupings(study: GradingStudy) -> Iterator[Grouping]:
    for variable in study.conditions.variables:
        values, codes = np.unique(variable.values, return_inverse=True)
        if variable not in study.factors and (variable.levels or len(values) > MOST_SET_VALUES):
            continue
        names = [variable.label(value) for value in values]
        codes = codes.reshape(variable.values.shape)
        if not study.is_pairs:
            yield Grouping(variable, names, codes[0], np.zeros(len(codes[0]), dtype=bool))
        elif (differs := codes[0] != codes[1]).any():
            # As in the comparisons, the reference is named second.
            order = np.argsort(np.arange(len(names)) != variable.reference, kind="stable")
            names, codes = [names[place] for place in order], np.argsort(order)[codes]
            pair = codes.max(axis=0) * len(names) + codes.min(axis=0)
            found = np.unique(pair[differs])
            names = [f"{names[each // len(names)]} vs {names[each % len(names)]}" for each in found]
            group = np.where(differs, np.searchsorted(found, pair), -1)
            yield Grouping(variable, names, group, codes[0] > codes[1])


def _mean_by(group: IntArray, values: FloatArray) -> FloatArray:
    kept = group + 1  # -1 is no group
    totals = np.array([np.bincount(kept, column) for column in values.T]).T
    return totals[1:] / np.bincount(kept)[1:, None]


def _on_whole_scale(study: GradingStudy, shares: FloatArray) -> tuple[list[str], FloatArray]:
    """The scores' names in order, and their shares, with the unused ones at zero."""
    grades = study.grades
    order = np.argsort([*grades.scores, *grades.unused])
    names = [*grades.names, *grades.unused.values()]
    return [names[i] for i in order], np.pad(shares, ((0, 0), (0, len(grades.unused))))[:, order]


def frequencies(study: GradingStudy, predicted: FloatArray) -> pd.DataFrame:
    """Observed shares of the scores, and predicted probabilities averaged over the same readings.

    For pairs the score is its distance from no preference, positive when the first named is better.
    """
    grades, tables = study.grades, []
    observed = np.eye(len(grades))[grades.code]
    distance = np.sort([*grades.scores, *grades.unused]) - grades.centre
    for grouping in groupings(study):
        shares = {}
        for name, values in (("observed", observed), ("predicted", predicted)):
            names, whole = _on_whole_scale(study, values)
            if study.is_pairs:
                names, whole = _turned(distance, whole, grouping.is_turned)
            shares[name] = _mean_by(grouping.group, whole).ravel()
        table = {
            "factor": grouping.variable.column,
            "level": np.repeat(grouping.names, len(names)),
            "score": np.tile(names, len(grouping.names)),
            "n": np.repeat(grouping.counts, len(names)),
        }
        tables.append(pd.DataFrame({**table, **shares}))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _turned(
    distance: FloatArray, shares: FloatArray, is_turned: BoolArray
) -> tuple[list[str], FloatArray]:
    distance = distance.round(9)
    both_ways = np.unique(np.r_[distance, -distance]) + 0.0
    whole = np.zeros((len(shares), len(both_ways)))
    whole[:, np.searchsorted(both_ways, distance)] = shares
    names = [f"{each:+g}" if each else "0" for each in both_ways]
    return names, np.where(is_turned[:, None], whole[:, ::-1], whole)


def classification(study: GradingStudy, predicted: FloatArray) -> pd.DataFrame:
    """The paper's Table 6: each reading's most likely score against the one that it got."""
    names, n = study.grades.names, len(study.grades)
    counts = np.bincount(predicted.argmax(axis=1) * n + study.grades.code, minlength=n**2)
    return pd.DataFrame(product(names, names), columns=["most_likely", "observed"]).assign(n=counts)


def probabilities(study: GradingStudy, typical: FloatArray, averaged: FloatArray) -> pd.DataFrame:
    """By setting, from each reading's: for a typical reader and case, and averaged over them."""
    conditions, observed = study.conditions, np.eye(len(study.grades))[study.grades.code]
    shares = {}
    for name, values in (("observed", observed), ("conditional", typical), ("averaged", averaged)):
        names, whole = _on_whole_scale(study, _mean_by(conditions.setting, values))
        shares[name] = whole.ravel()
    labels = product(conditions.names(), names)
    return pd.DataFrame(labels, columns=["condition", "score"]).assign(**shares)


def typical_location(paper: FixedFit) -> FloatArray:
    """Per setting, with reader and case at the mean of their finite effects."""
    blocks = paper.structure.blocks
    typical = sum(paper.block_mean(block) @ paper.fit.parameters for block in blocks)
    return paper.structure.columns @ paper.slopes + typical


def mean_scores(study: GradingStudy) -> pd.DataFrame:
    """The VGA score. It treats ranks as distances, so it describes and does not test."""
    scores = (study.grades.scores - study.grades.centre)[study.grades.code, None]
    rows = []
    for each in groupings(study):
        means = _mean_by(each.group, np.where(each.is_turned[:, None], -scores, scores))[:, 0]
        by_level = zip(each.names, each.counts, means, strict=True)
        rows += [(each.variable.column, *row) for row in by_level]
    return pd.DataFrame(rows, columns=["factor", "level", "n", "mean"])
