"""Read the ratings and hand them to the analysis that was named, or that the columns call for."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from readerlab.errors import OptionError
from readerlab.options import GradingOptions, MrmcOptions, Options, ReadOptions, VgcOptions, flag
from readerlab.phrases import listed, quoted
from readerlab.ratings.reading import read_ratings
from readerlab.ratings.sheet import Source
from readerlab.ratings.table import Ratings
from readerlab.result import Result

_OPTIONS: dict[str, type[Options]] = {"mrmc": MrmcOptions, "vgr": GradingOptions, "vgc": VgcOptions}


def run_analysis(analysis: str | None, source: Source, given: Mapping[str, Any]) -> Result:
    if unknown := set(given).difference(_names(ReadOptions), *map(_names, _OPTIONS.values())):
        raise OptionError(f"There is no option {listed(map(quoted, sorted(unknown)), 'or')}.")
    ratings = _read(source, given)
    reason = ""
    if analysis is None:
        analysis, reason = _pick(ratings, given)
        ratings = ratings.noting("analysis_picked", reason)
    kind = _OPTIONS[analysis]
    if foreign := set(given) - _names(ReadOptions) - _names(kind):
        flags = listed(map(flag, sorted(foreign)), "or")
        raise OptionError(f"{reason} That analysis does not take {flags}.")
    options = {name: value for name, value in given.items() if name in _names(kind)}
    if analysis == "mrmc":
        from readerlab.analysis.mrmc.run import run_mrmc

        return run_mrmc(ratings, MrmcOptions(**options))
    if analysis == "vgc":
        from readerlab.analysis.vgc.run import run_vgc

        return run_vgc(ratings, VgcOptions(**options))
    from readerlab.analysis.grading.run import run_vgr

    return run_vgr(ratings, GradingOptions(**options))


def _names(kind: type[Options]) -> set[str]:
    return {field.name for field in fields(kind)}


def _read(source: Source, given: Mapping[str, Any]) -> Ratings:
    options = ReadOptions(**{name: given[name] for name in _names(ReadOptions) & set(given)})
    if given.get("formula") is None:
        return read_ratings(source, options)
    from readerlab.analysis.grading.formula import parse_formula

    formula = parse_formula(given["formula"])
    # 'score' on the left stands for the score column, whatever its heading.
    if formula.response and formula.response.casefold() != "score" and not options.wide:
        if (options.score or formula.response).casefold() != formula.response.casefold():
            raise OptionError(
                f"--score names {quoted(options.score)} but the formula starts with "
                f"{quoted(formula.response)}. Name the score column once."
            )
        options = replace(options, score=formula.response)
    return read_ratings(source, options, formula.columns)


def _pick(ratings: Ratings, given: Mapping[str, Any]) -> tuple[str, str]:
    if given.get("formula") is not None:
        return "vgr", "Visual grading regression (vgr) was picked, because a formula was given."
    if "truth" in ratings.roles:
        return "mrmc", (
            f"ROC analysis (mrmc) was picked, because column {quoted(ratings.roles['truth'])} "
            "holds the truth."
        )
    return "vgr", (
        "Visual grading regression (vgr) was picked, because there is no truth column. For an "
        "ROC analysis, name one with --truth."
    )
