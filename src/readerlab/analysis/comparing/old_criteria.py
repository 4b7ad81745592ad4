"""Several grading questions in one file: one analysis each, and a summary over them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.old_margins import (
    VERDICT_FIELDS,
    verdicts_in_words,
    with_verdicts,
)
from readerlab.analysis.comparing.old_rows import NOT_EQUIVALENCE
from readerlab.analysis.comparing.old_scopes import THESE_READERS_CAPTION, is_left_open
from readerlab.analysis.comparing.old_voice import Rows, Voice, place_of
from readerlab.analysis.comparing.tables import named, records
from readerlab.core.errors import AnalysisError
from readerlab.core.phrases import counted, listed, when
from readerlab.core.result import Field, Note, Result, Section, Tables, TableView, cautions_first
from readerlab.numerics.inference.intervals import holm
from readerlab.numerics.inference.pooling import FEW_READERS
from readerlab.ratings.table import Ratings

MAX_CRITERIA = 50
_MOST_SPELLED_OUT = 4
_SUMMARY = [
    "criterion",
    "factor",
    "level",
    "reference",
    "estimate",
    "low",
    "high",
    "odds_ratio",
    "p",
    "p_adjusted",
    *(field.column for field in VERDICT_FIELDS),
]


@dataclass(frozen=True)
class Part:
    """One criterion's result."""

    result: Result


@dataclass(frozen=True)
class Analysed(Part):
    """With what a summary of the criteria's comparisons needs from their analysis."""

    voice: Voice
    measure: str
    fields: tuple[Field, ...]  # of a comparison's estimate and interval
    other_findings: list[str]  # sentences on whatever is no plain comparison
    scope: Callable[[str], str]  # from the rest of the conclusion
    has_two_scopes: bool
    told_apart: frozenset[str] = frozenset()  # factors that `other_findings` gives level by level


Kind = TypeVar("Kind", bound=Part)
# From the parts and their stacked tables: the conclusion, and the tables that go with it.
Summary = tuple[str, *tuple[TableView, ...]]
Summarise = Callable[[dict[str, Kind], Tables], Summary]


def by_criterion(
    ratings: Ratings, analyse: Callable[[Ratings], Kind], summarise: Summarise[Kind]
) -> Result:
    criterion = ratings.role("criterion")
    if len(criterion.categories) == 1:
        return analyse(ratings).result
    if len(criterion.categories) > MAX_CRITERIA:
        raise AnalysisError(
            f"{ratings.sheet.name} has {len(criterion.categories):,} criteria, and the limit is "
            f"{MAX_CRITERIA}. Rename column {ratings.roles['criterion']} if it holds something "
            "else."
        )
    parts: dict[str, Kind] = {}
    failures: dict[str, AnalysisError] = {}
    for code, name in enumerate(criterion.categories):
        try:
            parts[name] = analyse(ratings.keeping(criterion.codes == code))
        except AnalysisError as error:
            failures[name] = error
    if not parts:
        raise next(iter(failures.values()))
    skipped = [
        Note("criterion_skipped", f"{name} was not analysed. {e}", True)
        for name, e in failures.items()
    ]
    return _combine(parts, skipped, summarise)


def _combine(parts: dict[str, Kind], skipped: list[Note], summarise: Summarise[Kind]) -> Result:
    results = {name: part.result for name, part in parts.items()}
    first_name, first = next(iter(parts.items()))
    tables, design = _stacked_tables(results), first.result.sections[0]
    sections = [
        replace(
            design,
            text=f"{counted(len(parts), 'criterion was', 'criteria were')} analysed. For "
            f"{first_name}: {design.text}",
        )
    ]
    conclusion, *summary = summarise(parts, tables)
    if views := tuple(view for view in summary if len(view.rows)):
        sections.append(Section("Summary of all criteria", views=views))
    for place, (name, result) in enumerate(results.items(), 1):
        sections += _own_sections(place, name, result)
    return replace(
        first.result,
        conclusion=conclusion,
        tables=tables,
        notes=cautions_first([*skipped, *_merged_notes(results)]),
        settings={**first.result.settings, "criteria": list(parts)},
        sections=tuple(sections),
        methods=f"Each of {len(parts)} criteria ({listed(parts, most=MAX_CRITERIA)}) was analysed "
        "by itself. Each factor's p-values were adjusted over all criteria and "
        f"pairs by Holm's method. For {first_name}, and likewise for the others: "
        f"{first.result.methods}",
    )


def _stacked_tables(results: dict[str, Result]) -> dict[str, pd.DataFrame]:
    tables = {}
    for name in dict.fromkeys(name for result in results.values() for name in result.tables):
        own = {criterion: r.tables[name] for criterion, r in results.items() if name in r.tables}
        tables[name] = (
            pd.concat(own, names=["criterion"]).reset_index(level=0).reset_index(drop=True)
        )
    level = next(iter(results.values())).settings["level"]
    for name in tables.keys() & {"comparisons", "these_readers"}:
        tables[name] = _over_all_criteria(tables[name], level)
    return tables | {"summary": tables["comparisons"].filter(_SUMMARY)}


def _over_all_criteria(table: pd.DataFrame, level: float) -> pd.DataFrame:
    """Each factor's rows become one family."""
    across = table.groupby("factor")["p"].transform(lambda p: holm(p.to_numpy()))
    table = table.assign(p_within_criterion=table["p_adjusted"], p_adjusted=across)
    if "non_inferior" in table:
        table = pd.concat(with_verdicts(rows, level) for _, rows in table.groupby("factor"))
    return table.sort_index()


def of_comparisons(parts: dict[str, Analysed], tables: Tables) -> Summary:
    first = next(iter(parts.values()))
    has_two_scopes = all(part.has_two_scopes for part in parts.values())
    general, own = (
        [row for row in records(tables[name]) if row.factor not in parts[row.criterion].told_apart]
        for name in ("comparisons", "these_readers")
    )
    sentences = list(_comparison_sentences(general, own * has_two_scopes, first.voice, len(parts)))
    sentences += [
        f"For {name} alone: {' '.join(p.other_findings)}"
        for name, p in parts.items()
        if p.other_findings
    ]
    said = " ".join(sentences) or "Nothing could be tested; the notes say why."
    averaged = when(
        any(part.told_apart for part in parts.values()),
        " They are averages, which mislead where the conclusion goes level by level.",
    )
    caption = f"{first.measure}.{averaged} P-values are adjusted over all criteria."
    views = [_summary(caption, tables["comparisons"], first)]
    if has_two_scopes:
        own_view = _summary(THESE_READERS_CAPTION, tables["these_readers"], first)
        views.append(replace(own_view, in_summary=first.voice.n_readers <= FEW_READERS))
    return f"{said} {first.scope(said)}", *views


def _comparison_sentences(rows: Rows, own: Rows, voice: Voice, n_criteria: int) -> Iterator[str]:
    tested = sorted((row for row in rows if not np.isnan(row.p)), key=lambda row: row.p)
    found = [row for row in tested if row.p_adjusted < 1 - voice.level]
    if not tested:
        return
    said = f"no significant difference was found in {counted(len(tested), 'comparison')}"
    if found:
        clauses = [place_of(row) + voice.clause(row, True) for row in found[:_MOST_SPELLED_OUT]]
        most = when(len(found) > len(clauses), ", most clearly")
        said = (
            f"{len(found)} of {len(tested)} comparisons were significant{most}: "
            f"{'; '.join(clauses)}"
        )
    lead = f"After adjusting for {counted(n_criteria, 'criterion', 'criteria')}"
    yield voice.in_both_scopes(f"{lead}, {said}.", rows, own)
    if is_left_open(rows, own, voice.level) and not voice.margin:
        yield NOT_EQUIVALENCE


def _summary(caption: str, table: pd.DataFrame, first: Analysed) -> TableView:
    labels = Field("criterion", "Criterion", "text"), Field("name", "Comparison", "text")
    fields = (*labels, *first.fields, Field("p", "p", "p"), Field("p_adjusted", "Adjusted p", "p"))
    if "non_inferior" in table:
        table, fields = verdicts_in_words(table), (*fields, VERDICT_FIELDS[1], VERDICT_FIELDS[3])
    return TableView(caption, named(table), fields, True)


def _own_sections(place: int, name: str, result: Result) -> list[Section]:
    sections = [
        replace(
            section,
            title=f"{name}: {section.title[0].lower()}{section.title[1:]}",
            charts=tuple(
                replace(chart, name=f"criterion{place}_{chart.name}") for chart in section.charts
            ),
            views=tuple(replace(view, in_summary=False) for view in section.views),
        )
        for section in result.sections[1:]
    ]
    sections[0] = replace(sections[0], text=f"Taken by itself: {result.conclusion}")
    return sections


def _merged_notes(results: dict[str, Result]) -> list[Note]:
    owners: dict[Note, list[str]] = {}
    for name, result in results.items():
        for note in result.notes:
            owners.setdefault(note, []).append(name)
    return [
        note
        if len(names) == len(results)
        else replace(note, message=f"{listed(names)}: {note.message}")
        for note, names in owners.items()
    ]
