"""Several grading questions in one file: one analysis each, and a summary over them."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from readerlab.analysis.comparisons import NOT_EQUIVALENCE, named, records, spoken
from readerlab.errors import AnalysisError
from readerlab.numerics.inference import holm
from readerlab.phrases import listed, p_statement
from readerlab.ratings.table import Ratings
from readerlab.result import Field, Note, Result, Section, TableView

MAX_CRITERIA = 50
_MOST_SPELLED_OUT = 6


def by_criterion(
    ratings: Ratings, analyse: Callable[[Ratings], Result], no_effect: float
) -> Result:
    criterion = ratings.role("criterion")
    if len(criterion.categories) == 1:
        return analyse(ratings)
    if len(criterion.categories) > MAX_CRITERIA:
        raise AnalysisError(
            f"{ratings.sheet.name} has {len(criterion.categories):,} criteria, and the limit is "
            f"{MAX_CRITERIA}. Rename column {ratings.roles['criterion']} if it holds something "
            "else."
        )
    results: dict[str, Result] = {}
    failures: dict[str, AnalysisError] = {}
    for code, name in enumerate(criterion.categories):
        try:
            results[name] = analyse(ratings.keeping(criterion.codes == code))
        except AnalysisError as error:
            failures[name] = error
    if not results:
        raise next(iter(failures.values()))
    skipped = [
        Note("criterion_skipped", f"{name} was not analysed. {e}", True)
        for name, e in failures.items()
    ]
    return _combine(results, skipped, ratings.checksum, no_effect)


def _combine(
    results: dict[str, Result], skipped: list[Note], checksum: str, no_effect: float
) -> Result:
    first = next(iter(results.values()))
    names = dict.fromkeys(name for result in results.values() for name in result.tables)
    tables = {
        name: pd.concat(
            {c: r.tables[name] for c, r in results.items() if name in r.tables}, names=["criterion"]
        )
        .reset_index(level=0)
        .reset_index(drop=True)
        for name in names
    }
    comparisons = tables["comparisons"]
    across = comparisons.groupby("factor")["p"].transform(lambda p: holm(p.to_numpy()))
    tables["comparisons"] = comparisons = comparisons.assign(
        p_within_criterion=comparisons["p_adjusted"], p_adjusted=across
    )
    tables["summary"] = comparisons.filter(
        [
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
        ]
    )
    adjustment = (
        f"Each of {len(results)} criteria ({listed(results, most=MAX_CRITERIA)}) was analysed by "
        "itself. In the summary, each factor's p-values were adjusted over all criteria and "
        f"pairs by Holm's method. For {next(iter(results))}, and likewise for the others: "
    )
    overview = (
        f"{len(results)} criteria were graded. For {next(iter(results))}: {first.sections[0].text}"
    )
    return replace(
        first,
        conclusion=_conclusion(results, comparisons, no_effect),
        tables=tables,
        notes=tuple(sorted([*skipped, *_merged_notes(results)], key=lambda note: not note.caution)),
        settings={**first.settings, "criteria": list(results), "sha256": checksum},
        sections=(
            replace(first.sections[0], text=overview),
            *[_summary_section(comparisons, first)] * bool(len(comparisons)),
            *(
                section
                for place, each in enumerate(results.items(), 1)
                for section in _own_sections(place, *each)
            ),
        ),
        methods=adjustment + first.methods.replace(first.settings["sha256"], checksum),
    )


def _conclusion(results: dict[str, Result], comparisons: pd.DataFrame, no_effect: float) -> str:
    if comparisons.empty:
        each = " ".join(f"{name}: {result.conclusion}" for name, result in results.items())
        return f"Criterion by criterion, with no adjustment for their number. {each}"
    first = next(iter(results.values()))
    rows = records(comparisons.sort_values("p"))
    found = [row for row in rows if row.p_adjusted < 1 - first.settings["level"]]
    lead = f"After adjusting for {len(results)} criteria, "
    if not found:
        return (
            f"{lead}no significant difference was found in {len(rows)} comparisons. "
            f"{NOT_EQUIVALENCE} {first.settings['scope']}"
        )
    word = "better" if first.settings.get("positive") else "higher"
    clauses = []
    for row in found[:_MOST_SPELLED_OUT]:
        order = 1 if row.low > no_effect else -1
        higher, lower = (spoken(row.factor, name) for name in (row.level, row.reference)[::order])
        clauses.append(
            f"for {row.criterion}, {higher} was graded {word} than {lower} (adjusted "
            f"{p_statement(row.p_adjusted)})"
        )
    most = ", most clearly" * (len(found) > len(clauses))
    rest = f" {NOT_EQUIVALENCE}" * (len(found) < len(rows))
    return (
        f"{lead}{len(found)} of {len(rows)} comparisons were significant{most}: "
        f"{'; '.join(clauses)}.{rest} {first.settings['scope']}"
    )


def _summary_section(comparisons: pd.DataFrame, first: Result) -> Section:
    """The analysis's own table of comparisons, for all criteria at once."""
    views = [view for section in first.sections for view in section.views]
    fields = [field for field in views[0].fields if field.style != "p"]
    view = TableView(
        f"{views[0].caption} P-values are adjusted over all criteria.",
        named(comparisons),
        (
            Field("criterion", "Criterion", "text"),
            *fields,
            Field("p", "p", "p"),
            Field("p_adjusted", "Adjusted p", "p"),
        ),
        in_summary=True,
    )
    return Section("Summary of all criteria", views=(view,))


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
