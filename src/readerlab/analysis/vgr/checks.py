"""Whether the paper's model suits the scores: each check frees one of its assumptions."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from readerlab.analysis.grading.grades import with_own_cuts
from readerlab.analysis.vgr.fixed import FixedFit
from readerlab.analysis.vgr.inputs import unused_grade
from readerlab.analysis.vgr.terms import Conditions, Term
from readerlab.analysis.vgr.variables import Variable
from readerlab.numerics.codes import combined_codes, one_row_each
from readerlab.numerics.inference.intervals import chi_squared_p
from readerlab.numerics.ordinal.brant import brant_test
from readerlab.numerics.ordinal.cumulative_link import Cuts
from readerlab.numerics.ordinal.rows import Rows

PROPORTIONAL_ODDS, SCALE, INTERACTION = "proportional odds", "equal spread", "no interaction"
SYMMETRY, BRANT, STRAIGHT = "symmetric cut-points", "Brant", "straight line"
_MOST_ADDED = 200  # parameters that one check may add

Check = tuple[str, str, float, float, str]  # check, term, statistic, df, why there is none


def checks(paper: FixedFit) -> pd.DataFrame:
    study = paper.study
    found = [*_interactions(paper), *_bends(paper)]
    if study.is_pairs:
        found += _symmetry(paper)
        if len(study.grades) > 2:
            found += [
                _own_cuts(paper, v)
                for v in study.conditions.variables
                if np.ptp(v.values, axis=0).any()
            ]
    elif len(study.grades) > 2:
        for variable in _freeable(paper):
            found += [_own_cuts(paper, variable), _own_scale(paper, variable)]
        found += _brant(paper)
    table = pd.DataFrame(found, columns=["check", "term", "statistic", "df", "reason"])
    table.insert(4, "p", np.array([chi_squared_p(row[2], row[3]) for row in found]))
    return table


def _against(paper: FixedFit, wider: FixedFit, check: str, term: str) -> Check:
    df = wider.n_parameters - paper.n_parameters
    if not wider.fit.converged:
        return _none(check, term, "the wider model has no maximum")
    return check, term, max(2 * (wider.fit.loglik - paper.fit.loglik), 0.0), df, ""


def _none(check: str, term: str, reason: str) -> Check:
    return check, term, np.nan, np.nan, reason


def _freeable(paper: FixedFit) -> list[Variable]:
    study = paper.study
    freed = [
        variable.column for variable in (*study.specification.nominal, *study.specification.scale)
    ]
    readers = [
        Variable(block.name, block.codes[None], tuple(block.levels))
        for block in paper.structure.blocks
        if block.role == "reader"
    ]
    return [v for v in (*study.conditions.variables, *readers) if v.column not in freed]


def _coded(variable: Variable) -> tuple[np.ndarray, np.ndarray]:
    """Each reading's group, and each group's columns; for pairs, right minus left."""
    codes = [np.unique(side, return_inverse=True)[1] for side in variable.values]
    group = combined_codes(codes, len(codes[0]))
    *left, right = (
        Term(((variable, 1),)).columns({variable: side[one_row_each(group)]}, "fitted")
        for side in variable.values
    )
    return group, right - sum(left)


def _own_cuts(paper: FixedFit, variable: Variable) -> Check:
    """The variable keeps its shift, and may also move every cut-point but the first."""
    study, cuts = paper.study, paper.structure.cuts
    n_cuts = len(study.grades) - 1
    if variable.levels and not study.is_pairs and (gap := unused_grade(variable, study.grades)):
        return _none(PROPORTIONAL_ODDS, variable.name, gap)
    group, columns = _coded(variable)
    if columns.shape[1] * n_cuts > _MOST_ADDED or len(columns) * n_cuts > 50 * _MOST_ADDED:
        return _none(PROPORTIONAL_ODDS, variable.name, "too many cut-points")
    own = with_own_cuts(cuts, group, columns)
    first_cuts = cuts.basis.shape[2] + n_cuts * np.arange(columns.shape[1])
    wider = paper.refit(cuts=Cuts(np.delete(own.basis, first_cuts, axis=2), own.group))
    if (
        np.diff(wider.structure.cuts.basis @ wider.fit.parameters[wider.fit.model.spans.cuts]) < 0
    ).any():
        return _none(PROPORTIONAL_ODDS, variable.name, "its own cut-points would cross")
    if study.is_pairs and wider.is_separated:
        return _none(PROPORTIONAL_ODDS, variable.name, "the scores are separated at a cut-point")
    return _against(paper, wider, PROPORTIONAL_ODDS, variable.name)


def _own_scale(paper: FixedFit, variable: Variable) -> Check:
    if len(variable.levels) > _MOST_ADDED:
        return _none(SCALE, variable.name, "too many levels")
    if paper.is_separated:
        return _none(SCALE, variable.name, "the scores are separated")
    group, columns = _coded(variable)
    added = Rows.from_dense(columns).take(group)
    wider = paper.refit(log_scale=Rows.side_by_side([paper.structure.log_scale, added]))
    if wider.has_runaway_scale:
        return _none(SCALE, variable.name, "a level's scores hardly vary")
    return _against(paper, wider, SCALE, variable.name)


def _interactions(paper: FixedFit) -> Iterator[Check]:
    study = paper.study
    conditions = study.conditions
    candidates = [
        v
        for v in conditions.variables
        if v not in study.specification.nominal and (v in study.factors or not v.levels)
    ]
    for first, second in (
        combinations(candidates, 2) if not study.layout.hides_shared_levels else ()
    ):
        term = Term(((first, 1), (second, 1)))
        if (
            any(other.contains(term) for other in conditions.terms)
            or len(term.levels("fitted")) > _MOST_ADDED
        ):
            continue
        yield from _with_term(paper, term, INTERACTION, term.name)


def _bends(paper: FixedFit) -> Iterator[Check]:
    conditions = paper.study.conditions
    for covariate in (variable for variable in conditions.variables if not variable.levels):
        square = Term(((covariate, 2),))
        if not any(term.contains(square) for term in conditions.terms):
            yield from _with_term(paper, square, STRAIGHT, covariate.name)


def _with_term(paper: FixedFit, term: Term, check: str, name: str) -> Iterator[Check]:
    conditions = paper.study.conditions
    wider = Conditions(conditions.variables, [*conditions.terms, term], conditions.has_intercept)
    if wider.fitted.shape[1] > conditions.fitted.shape[1]:
        yield _against(paper, paper.refit(columns=wider.fitted), check, name)


def _symmetry(paper: FixedFit) -> Iterator[Check]:
    study = paper.study
    if not study.has_side_bias or study.n_cut_parameters == len(study.grades) - 1:
        return
    if (unused := np.setdiff1d(np.arange(len(study.grades)), study.grades.code)).size:
        yield _none(SYMMETRY, "score", f"nobody gave the score {study.grades.names[unused[0]]}")
    else:
        free = Cuts(np.eye(len(study.grades) - 1)[None], study.cuts.group)
        yield _against(paper, paper.refit(cuts=free), SYMMETRY, "score")


def _brant(paper: FixedFit) -> Iterator[Check]:
    """On the conditions alone: with a term for each case, the binary fits rarely exist."""
    study = paper.study
    conditions, n_grades = study.conditions, len(study.grades)
    n_columns = conditions.fitted.shape[1]
    if study.options.link != "logit" or not 0 < n_columns * n_grades <= 5 * _MOST_ADDED:
        return
    cell = conditions.setting * n_grades + study.grades.code
    counts = np.bincount(cell, minlength=len(conditions.fitted) * n_grades).reshape(-1, n_grades)
    statistics = brant_test(conditions.fitted, counts)
    if statistics is None:
        yield _none(BRANT, "all conditions", "the scores are separated at a cut-point")
        return
    overall, by_column = statistics
    yield BRANT, "all conditions", overall, (n_grades - 2) * n_columns, ""
    labels = [
        f"{term.name} {level}".strip()
        for term in conditions.terms
        for level in term.levels("fitted")
    ]
    for label, statistic in (
        zip(np.array(labels)[conditions.kept], by_column, strict=True) if n_columns > 1 else ()
    ):
        yield BRANT, str(label), statistic, n_grades - 2, ""
