"""Read the ratings and hand them to the analysis that was named, or that the columns call for."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from importlib import import_module
from typing import Any, TypeVar

from readerlab.doubts import Doubt, UnclearError
from readerlab.errors import OptionError
from readerlab.options import (
    COMMAND_OPTIONS,
    Options,
    ReadOptions,
    flag,
    split_names,
)
from readerlab.phrases import listed, quoted
from readerlab.ratings.cells import holds_numbers
from readerlab.ratings.evidence import Column
from readerlab.ratings.inference.purpose import Answers, called_for
from readerlab.ratings.inquiry import Purpose, Request
from readerlab.ratings.layouts.pairs import pair_columns
from readerlab.ratings.layouts.wide import words_of
from readerlab.ratings.reading import read_ratings
from readerlab.ratings.roles import answer_columns, name_key
from readerlab.ratings.sources import Source
from readerlab.ratings.table import Ratings
from readerlab.result import Result

Kind = TypeVar("Kind", bound=Options)
_PURPOSES: dict[str, Purpose] = {
    "mrmc": "detection",
    "roc": "detection",
    "agreement": "agreement",
    "vgr": "grading",
    "vgc": "grading",
    "psychometric": "trials",
}


def run_analysis(analysis: str | None, source: Source, given: Mapping[str, Any]) -> Result:
    known = _names(ReadOptions).union(*(_names(kind) for kind in COMMAND_OPTIONS.values()))
    if unknown := set(given) - known:
        raise OptionError(f"There is no option {listed(map(quoted, sorted(unknown)), 'or')}.")
    reason = ""
    if analysis is None and given.get("formula") is not None:
        analysis = "vgr"
        reason = "Visual grading regression (vgr) was picked, because a formula was given."
    elif analysis is None and given.get("metric"):
        analysis, reason = "mrmc", "MRMC analysis (mrmc) was picked, because of --metric."
    ratings = read_with(source, given, _PURPOSES[analysis] if analysis else "any")
    if analysis is None:
        analysis, reason = pick(ratings, given)
    if analysis == "psychometric":
        ratings = _as_trials(ratings)
    if reason:
        ratings = ratings.noting("analysis_picked", reason)
    if ratings.sheet.lesions:
        require_taking_marks(analysis)
    kind, package = COMMAND_OPTIONS[analysis], "grading" if analysis == "vgr" else analysis
    if foreign := set(given) - option_names(analysis):
        flags = listed(map(flag, sorted(foreign)), "or")
        raise OptionError(f"{reason} That analysis does not take {flags}.")
    # Imported when it is run, so that one analysis does not wait for another's libraries.
    run = getattr(import_module(f"readerlab.analysis.{package}.run"), f"run_{analysis}")
    return run(ratings, options_of(kind, given))


def require_taking_marks(analysis: str) -> None:
    if "listed_reads" not in option_names(analysis):
        raise OptionError(
            f"These ratings are marks, and {analysis} needs one score for each reading. Use mrmc "
            "or roc."
        )


def options_of(kind: type[Kind], given: Mapping[str, Any]) -> Kind:
    return kind(**{name: given[name] for name in _names(kind) & set(given)})


def option_names(analysis: str) -> set[str]:
    return _names(ReadOptions) | _names(COMMAND_OPTIONS[analysis])


def _names(kind: type[Options]) -> set[str]:
    return {field.name for field in fields(kind)}


def read_with(source: Source, given: Mapping[str, Any], purpose: Purpose) -> Ratings:
    options, request = options_of(ReadOptions, given), _request(given, purpose)
    if given.get("formula") is None:
        return read_ratings(source, options, request)
    from readerlab.analysis.grading.formula import parse_formula

    formula = parse_formula(given["formula"])
    # 'score' on the left stands for the score column, whatever its heading.
    response = formula.response
    if response and response.casefold() != "score" and not (options.wide or options.mapping):
        if (options.score or response).casefold() != response.casefold():
            raise OptionError(
                f"--score names {quoted(options.score)} but the formula starts with "
                f"{quoted(response)}. Name the score column once."
            )
        options = replace(options, score=response)
    return read_ratings(
        source, options, replace(request, conditions=formula.columns, has_formula=True)
    )


def _request(given: Mapping[str, Any], purpose: Purpose) -> Request:
    naming = ("cluster", "subgroup", "nominal", "scale_effects", "random")
    groups = (re.split("[:|]", item) for name in naming for item in split_names(given.get(name)))
    return Request(
        purpose,
        conditions=split_names(given.get("dose")),
        groups=[name for names in groups for name in names],
        diseased=split_names(given.get("diseased")),
        is_pilot="outcome" in given,
        names_truth=bool(given.get("truth") or given.get("mapping")),
        level=given.get("level_column") or "level",
    )


def _as_trials(ratings: Ratings) -> Ratings:
    """Counts of very different sizes are no sign of a typo, as ratings would be."""
    if "truth" in ratings.roles:
        return ratings
    notes = tuple(note for note in ratings.sheet.notes if note.code != "stray_score")
    return replace(ratings, sheet=replace(ratings.sheet, notes=notes))


def holds_trials(ratings: Ratings, level_column: str | None) -> bool:
    cells, level = ratings.sheet.cells, ratings.column(level_column or "level")
    has_answers = bool(answer_columns(list(cells.columns))) or "truth" in ratings.roles
    are_counts = name_key(ratings.roles["score"]) == "ncorrect"
    varies = level is not None and holds_numbers(cells[level]) and cells[level].nunique() > 1
    return are_counts or (has_answers and varies)


def pick(ratings: Ratings, given: Mapping[str, Any]) -> tuple[str, str]:
    """The analysis that the ratings call for, and why."""
    if ratings.sheet.lesions:
        return (
            "mrmc",
            "Free-response analysis (mrmc) was picked, because these are marks and lesions.",
        )
    if holds_trials(ratings, given.get("level_column")):
        return "psychometric", (
            "Psychometric analysis (psychometric) was picked, because the answers have a "
            "stimulus level. For an ROC analysis, run mrmc."
        )
    roles, mapping = ratings.roles, ratings.mapping
    columns = {role: Column(name, ratings.sheet.cells[name]) for role, name in roles.items()}
    answers = Answers(
        columns["score"],
        words_of(mapping.scores) if mapping.scores else roles["score"],
        columns.get("truth"),
        columns.get("case"),
        is_marked=name_key(roles["score"]) == "correct",
        is_categories=ratings.scale is not None and not ratings.scale.is_ordered,
        has_conditions=len(ratings.role("modality").categories) > 1
        or bool(mapping.conditions or given.get("dose") or "case" not in roles)
        or bool(pair_columns(ratings.sheet, ratings.other_columns)),
        paths=ratings.paths,
    )
    if isinstance(found := called_for(answers, _request(given, "any")), Doubt):
        raise UnclearError(ratings.source, [found], ratings.plain_mapping)
    return found
