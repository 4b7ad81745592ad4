"""One family of a grading analysis's comparisons, in words."""

from collections import Counter
from typing import Any

import numpy as np

from readerlab.analysis.comparing.comparisons import spoken, stands_alone
from readerlab.analysis.comparing.old_margins import margin_sentence
from readerlab.analysis.comparing.old_rows import evidence
from readerlab.analysis.comparing.old_voice import Rows, Voice, graded, place_of
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.core.phrases import decimal, listed, significant, when

_MOST_SPELLED_OUT = 3
_MOST_RANKED = 6  # pairs
_HARMLESS_ODDS_RATIO = 1.5


def measure_name(options: GradingOptions) -> str:
    return "odds ratio" if options.link == "logit" else f"{options.link} effect"


def voice(study: GradingStudy, has_verdicts: bool = True) -> Voice:
    options = study.options
    margin = options.margin if has_verdicts else None
    least = -np.log(_HARMLESS_ODDS_RATIO) * study.link.unit
    harmless = least, -least
    if margin:  # then only a loss matters
        least = np.log(margin)
        harmless = (least, np.inf) if options.sign > 0 else (-np.inf, -least)
    return Voice(
        options.level,
        len(study.ratings.role("reader").categories),
        harmless,
        lambda row, adjusted: _clause(row, study, adjusted),
        lambda value: _number(value, options),
        (lambda rows, own: _margin_sentence(rows, own, study)) if margin else None,
    )


def _number(value: float, options: GradingOptions) -> str:
    with np.errstate(over="ignore"):
        return significant(np.exp(value)) if options.link == "logit" else decimal(value, 2)


def stated(row: Any, options: GradingOptions, adjusted: bool, per: str = "") -> str:
    """The estimate with its interval and p-value."""
    value, low, high = (_number(x, options) for x in (row.estimate, row.low, row.high))
    name = when(row.separated, "bias-reduced ") + measure_name(options)
    size = f"{name} {value}{when(options.direction == 'lower', ' for a higher score')}{per}"
    size = "no finite estimate" if np.isnan(row.estimate) else size
    how = when(getattr(row, "permuted", False), " by permutation")
    return f"{size}, {evidence(row, options.level, low, high, adjusted)}{how}"


def is_higher(row: Any) -> bool:
    return bool(row.low > -np.inf if np.isnan(row.estimate) else row.estimate > 0)


def _clause(row: Any, study: GradingStudy, adjusted: bool) -> str:
    level, reference = (_in_sentence(row.factor, name) for name in (row.level, row.reference))
    how = when(not adjusted, "significantly ")  # of many, a lead-in says it
    how += graded(is_higher(row), study.options, study.is_pairs)
    return f"{level} was graded {how} than {reference} ({stated(row, study.options, adjusted)})"


def _in_sentence(factor: str, level: str) -> str:
    if stands_alone(factor, level) or level[:1].isdigit():
        return spoken(factor, level)
    return f"{factor} “{level}”"


def _margin_sentence(rows: Rows, own: Rows, study: GradingStudy) -> str:
    """Few rows are spelled out, and first the failures. Rows with no verdict get no words."""
    options = study.options
    assert options.margin
    judged = [i for i, row in enumerate(rows) if study.has_verdict(row.factor, row.reference)]
    if not (order := sorted(judged, key=lambda index: rows[index].non_inferior)):
        return ""
    margin, is_turned = f"{options.margin:g}", options.sign < 0
    if is_turned:
        margin += f" (an odds ratio of {1 / options.margin:.3g} for a higher score)"

    def pair(row: Any) -> str:
        place = when(place_of(row), f" {place_of(row).removesuffix(', ')}")
        return f"{spoken(row.factor, row.level)} to {spoken(row.factor, row.reference)}{place}"

    return margin_sentence(
        [rows[index] for index in order],
        margin,
        options.level,
        pair,
        lambda row: _number(row.high if is_turned else row.low, options),
        [own[index] for index in order] if own else (),
        "upper" if is_turned else "lower",
    )


def family_sentence(rows: Rows, own: Rows, study: GradingStudy, setting: str = "") -> str:
    voiced = voice(study, any(study.has_verdict(row.factor, row.reference) for row in rows))
    return voiced.in_both_scopes(_for_new_readers(rows, study), rows, own, setting)


def _for_new_readers(rows: Rows, study: GradingStudy) -> str:
    factor, options = rows[0].factor, study.options
    tested = [row for row in rows if not np.isnan(row.p)]
    found = sorted(
        (row for row in tested if row.p_adjusted < 1 - options.level), key=lambda row: row.p
    )
    if not tested:
        return f"The levels of {factor} could not be compared; the notes say why."
    if len(rows) == 1:
        if found:
            return f"{_clause(found[0], study, adjusted=False)}."
        names = [_in_sentence(factor, name) for name in (rows[0].level, rows[0].reference)]
        return (
            f"No significant difference was found between {listed(names)} "
            f"({stated(rows[0], options, adjusted=False)})."
        )
    untested = when(
        len(tested) < len(rows), f" Another {len(rows) - len(tested)} could not be tested."
    )
    if not found:
        return (
            f"No significant difference was found in {len(tested)} "
            f"comparison{when(len(tested) > 1, 's')} of {factor}.{untested}"
        )
    is_ranking = len(found) == len(rows) <= _MOST_RANKED and not place_of(rows[0])
    shown = _ranking(found) if is_ranking else _clearest(found)
    clauses = "; ".join(place_of(row) + _clause(row, study, adjusted=True) for row in shown)
    count = f"all {len(rows)}" if len(found) == len(rows) else f"{len(found)} of {len(tested)}"
    lead = ". In order" if is_ranking else when(len(found) > len(shown), ", most clearly")
    return (
        f"For {factor}, {count} {'pair' if len(tested) == 1 else 'pairs'} differed "
        f"significantly{lead}: {clauses}.{untested}"
    )


def _clearest(found: Rows) -> Rows:
    """With the clearest that goes the other way, if one of those pairs does so elsewhere."""
    shown = list(found[:_MOST_SPELLED_OUT])
    ways = {(row.level, row.reference, is_higher(row)) for row in shown}
    reversals = [
        row
        for row in found[_MOST_SPELLED_OUT:]
        if (row.level, row.reference, not is_higher(row)) in ways
    ]
    return shown + reversals[:1]


def _ranking(rows: Rows) -> Rows:
    """When every pair differs, the neighbours in rank tell the whole story."""
    wins = Counter(row.level if is_higher(row) else row.reference for row in rows)
    neighbours = [row for row in rows if abs(wins[row.level] - wins[row.reference]) == 1]
    return sorted(neighbours or rows, key=lambda row: -wins[row.level] - wins[row.reference])
