"""What the models predict for each score, beside what the readers gave."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from readerlab.analysis.vgr.fixed import FixedFit
from readerlab.analysis.vgr.inputs import MOST_SET_VALUES, GradingStudy
from readerlab.analysis.vgr.models import FittedModel, MixedModel
from readerlab.analysis.vgr.variables import Variable
from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.codes import combined_codes, one_row_each
from readerlab.numerics.ordinal.cumulative_link import grade_probabilities

MOST_SETTINGS = 500


@dataclass(frozen=True)
class Grouping:
    """Readings grouped by one variable. A pair is turned to put the first named on the right."""

    variable: Variable
    names: list[str]
    group: IntArray  # -1 where a pair does not differ in the variable
    is_turned: BoolArray


def paper_probabilities(paper: FixedFit, location: FloatArray | None = None) -> FloatArray:
    """Readings x grades."""
    model, parameters, cuts = paper.fit.model, paper.fit.parameters, paper.structure.cuts
    location = model.location(parameters) if location is None else location
    distance = (cuts.basis @ parameters[model.spans.cuts])[cuts.group] - location[:, None]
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
            yield Grouping(
                variable,
                names,
                np.where(differs, np.searchsorted(found, pair), -1),
                codes[0] > codes[1],
            )


def _mean_by(group: IntArray, values: FloatArray) -> FloatArray:
    kept = group + 1  # -1 is no group
    totals = np.array([np.bincount(kept, column) for column in values.T]).T
    return totals[1:] / np.bincount(kept)[1:, None]


def _on_whole_scale(study: GradingStudy, shares: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The scores in order, with the unused ones at probability zero."""
    scores = np.r_[study.grades.scores, list(study.grades.unused)]
    order = np.argsort(scores)
    return scores[order], np.pad(shares, ((0, 0), (0, len(study.grades.unused))))[:, order]


def score_names(study: GradingStudy) -> list[str]:
    names = dict(zip(study.grades.scores, study.grades.names, strict=True)) | study.grades.unused
    return [names[score] for score in sorted(names)]


def frequencies(study: GradingStudy, predicted: FloatArray) -> pd.DataFrame:
    """Observed shares of the scores, and predicted probabilities averaged over the same readings.

    For pairs the score is its distance from no preference, positive when the first named is better.
    """
    observed, tables = np.eye(len(study.grades))[study.grades.code], []
    for grouping in groupings(study):
        shares = {}
        for name, values in (("observed", observed), ("predicted", predicted)):
            scores, whole = _on_whole_scale(study, values)
            names = score_names(study)
            if study.is_pairs:
                names, whole = _turned(scores - study.grades.centre, whole, grouping.is_turned)
            shares[name] = _mean_by(grouping.group, whole).ravel()
        table = {
            "factor": grouping.variable.column,
            "level": np.repeat(grouping.names, len(names)),
            "score": np.tile(names, len(grouping.names)),
            "n": np.repeat(np.bincount(grouping.group + 1)[1:], len(names)),
        }
        tables.append(pd.DataFrame({**table, **shares}))
    empty = pd.DataFrame(columns=["factor", "level", "score", "n", "observed", "predicted"])
    return pd.concat(tables, ignore_index=True) if tables else empty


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
    names, n_grades = study.grades.names, len(study.grades)
    counts = np.bincount(
        predicted.argmax(axis=1) * n_grades + study.grades.code, minlength=n_grades**2
    )
    return pd.DataFrame(
        {
            "most_likely": np.repeat(names, n_grades),
            "observed": np.tile(names, n_grades),
            "n": counts,
        }
    )


def probabilities(model: FittedModel, predicted: FloatArray) -> pd.DataFrame:
    """Per setting: for a typical reader and case (`conditional`), and over them (`averaged`)."""
    study = model.study
    conditions, columns = (
        study.conditions,
        ["condition", "score", "observed", "conditional", "averaged"],
    )
    if len(conditions.example) > MOST_SETTINGS:
        return pd.DataFrame(columns=columns)
    if isinstance(model, MixedModel):
        conditional, averaged = _mixed_probabilities(model)
    else:
        typical = paper_probabilities(
            model.paper, typical_location(model.paper)[conditions.setting]
        )
        conditional, averaged = (_mean_by(conditions.setting, p) for p in (typical, predicted))
    observed = _mean_by(conditions.setting, np.eye(len(study.grades))[study.grades.code])
    names = score_names(study)
    shares = [_on_whole_scale(study, each)[1].ravel() for each in (observed, conditional, averaged)]
    labels = [np.repeat(conditions.names(), len(names)), np.tile(names, len(observed))]
    return pd.DataFrame(dict(zip(columns, [*labels, *shares], strict=True)))


def typical_location(paper: FixedFit) -> FloatArray:
    """Per setting, with reader and case at the mean of their finite effects."""
    parameters = paper.fit.parameters
    slopes = parameters[paper.core][paper.study.n_cut_parameters :]
    typical = sum(paper.block_mean(block) @ parameters for block in paper.structure.blocks)
    return paper.structure.columns @ slopes + typical


def _mixed_probabilities(model: MixedModel) -> tuple[FloatArray, FloatArray]:
    study, mixed = model.study, model.mixed
    setting = study.conditions.setting
    kind = combined_codes([setting, study.cuts.group], len(setting))
    rows = one_row_each(kind)
    cuts, slopes = np.split(mixed.parameters, [study.n_cut_parameters])
    distance = (study.cuts.basis @ cuts)[study.cuts.group[rows]] - (
        study.conditions.fitted @ slopes
    )[setting[rows], None]
    design = model.design.rows.take(rows).scaled(mixed.loadings[model.design.loading])
    same_effect = design.index[:, None] == design.index
    sd = np.sqrt(np.abs(np.einsum("sn,tn,stn->n", design.value, design.value, same_effect)))[
        :, None
    ]
    nodes = np.linspace(-6, 6, 121)
    weights = np.exp(-(nodes**2) / 2)
    averaged = sum(
        w * grade_probabilities(study.link, distance - z * sd)
        for z, w in zip(nodes, weights, strict=True)
    )
    by_kind = grade_probabilities(study.link, distance), averaged / weights.sum()
    conditional, overall = (_mean_by(setting, shares[kind]) for shares in by_kind)
    return conditional, overall


def mean_scores(study: GradingStudy) -> pd.DataFrame:
    """The VGA score. It treats ranks as distances, so it describes and does not test."""
    rows = []
    for grouping in groupings(study):
        scores = (study.grades.scores - study.grades.centre)[study.grades.code]
        means = _mean_by(grouping.group, np.where(grouping.is_turned, -scores, scores)[:, None])[
            :, 0
        ]
        counts = np.bincount(grouping.group + 1)[1:]
        rows += [
            (grouping.variable.column, *row)
            for row in zip(grouping.names, counts, means, strict=True)
        ]
    return pd.DataFrame(rows, columns=["factor", "level", "n", "mean"])
