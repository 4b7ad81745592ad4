"""Read the ratings and hand them to the analysis that was named, or that the columns call for."""

import re
from dataclasses import replace
from importlib import import_module
from itertools import chain

from readerlab.core.doubts import Doubt, UnclearError
from readerlab.core.errors import OptionError
from readerlab.core.kinds import Purpose
from readerlab.core.mentions import mention
from readerlab.core.options import ANALYSES, Given, declared, split_names
from readerlab.core.phrases import listed, quoted
from readerlab.core.result import Result
from readerlab.ratings.evidence import Column
from readerlab.ratings.inference.purpose import Answers, called_for
from readerlab.ratings.inquiry import Request
from readerlab.ratings.layouts.pairs import pair_columns
from readerlab.ratings.layouts.wide import words_of
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.reading import read_ratings
from readerlab.ratings.sheets.cells import holds_numbers
from readerlab.ratings.sheets.roles import answer_columns, name_key
from readerlab.ratings.sources import Source
from readerlab.ratings.table import Ratings


def run_analysis(analysis: str | None, source: Source, given: Given) -> Result:
    if unknown := set(given).difference(*map(option_names, ANALYSES)):
        raise OptionError(f"There is no option {listed(map(quoted, sorted(unknown)), 'or')}.")
    reason = ""
    if analysis is None and given.get("formula") is not None:
        analysis = "vgr"
        reason = "Visual grading regression (vgr) was picked, because a formula was given."
    elif analysis is None and given.get("metric"):
        analysis = "mrmc"
        reason = f"MRMC analysis (mrmc) was picked, because of {mention('metric')}."
    reading = ReadOptions.of(given)
    ratings = read_with(source, reading, given, ANALYSES[analysis].purpose if analysis else "any")
    if analysis is None:
        analysis, reason = pick(ratings, reading, given)
    if ANALYSES[analysis].purpose == "trials":
        ratings = _as_trials(ratings)
    if reason:
        ratings = ratings.noting("analysis_picked", reason)
    if ratings.sheet.lesions:
        require_taking_marks(analysis)
    if foreign := set(given) - option_names(analysis):
        named = listed(map(mention, sorted(foreign)), "or")
        raise OptionError(f"{reason} That analysis does not take {named}.")
    # Imported when it is run, so that one analysis does not wait for another's libraries.
    run = import_module(f"readerlab.analysis.{analysis}.run").run
    return run(ratings, ANALYSES[analysis].of(given))


def require_taking_marks(analysis: str) -> None:
    if "listed_reads" not in option_names(analysis):
        raise OptionError(
            f"These ratings are marks, and {analysis} needs one score for each reading. Use mrmc "
            "or roc."
        )


def option_names(analysis: str) -> set[str]:
    return {*declared(ReadOptions), *declared(ANALYSES[analysis])}


def read_with(
    source: Source, options: ReadOptions, asked: Given, purpose: Purpose, is_pilot: bool = False
) -> Ratings:
    """`asked` are the analysis's options, of which some name columns that must be kept."""
    request = _request(options, asked, purpose, is_pilot)
    if asked.get("formula") is None:
        return read_ratings(source, options, request)
    from readerlab.analysis.vgr.formula import parse_formula

    formula = parse_formula(asked["formula"])
    # 'score' on the left stands for the score column, whatever its heading.
    response = formula.response
    if response and response.casefold() != "score" and not (options.wide or options.mapping):
        if (options.score or response).casefold() != response.casefold():
            raise OptionError(
                f"{mention('score')} names {quoted(options.score)} but the formula starts with "
                f"{quoted(response)}. Name the score column once."
            )
        options = replace(options, score=response)
    return read_ratings(
        source, options, replace(request, conditions=formula.columns, has_formula=True)
    )


def _request(options: ReadOptions, asked: Given, purpose: Purpose, is_pilot: bool) -> Request:
    every = {name: each for kind in ANALYSES.values() for name, each in declared(kind).items()}
    items = (split_names(asked.get(name)) for name in every if every[name].about.names_groups)
    return Request(
        purpose,
        conditions=split_names(asked.get("dose")),
        groups=[name for item in chain(*items) for name in re.split("[:|]", item)],
        diseased=split_names(asked.get("diseased")),
        is_pilot=is_pilot,
        names_truth=bool(options.truth or options.mapping),
        level=asked.get("level_column") or "level",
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


def pick(
    ratings: Ratings, options: ReadOptions, given: Given, is_pilot: bool = False
) -> tuple[str, str]:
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
    if isinstance(found := called_for(answers, _request(options, given, "any", is_pilot)), Doubt):
        raise UnclearError(ratings.source, [found], ratings.plain_mapping)
    return found
