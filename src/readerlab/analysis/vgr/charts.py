"""The figures of a grading report, among them the paper's Figures 2 and 3."""

from collections.abc import Iterator

import numpy as np

from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.comparing.old_rows import comparison_name
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.vgr.findings import Findings
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.predictions import groupings, typical_location
from readerlab.analysis.vgr.sentences import measure_name
from readerlab.core.charts import Chart, CumulativeChart, Interval, IntervalChart, ShareChart
from readerlab.core.phrases import percent, when
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.codes import one_row_each

_MOST_MARKS, _MOST_BARS, _MOST_GRADES = 30, 60, 15


def favoured(study: GradingStudy) -> str:
    return "being preferred" if study.is_pairs else "a higher score"


def interval_charts(findings: Findings, name: str) -> list[Chart]:
    """For the table `comparisons` or `comparisons_within`."""
    options, table = findings.study.options, findings.tables.get(name)
    if table is None or not (is_known := table["estimate"].notna() | table["p"].notna()).any():
        return []
    table = table[is_known]
    is_odds, which = options.link == "logit", ""
    references = findings.study.references
    if len(table) > 20 and (against := table["reference"] == table["factor"].map(references)).any():
        table, which = table[against], " Only comparisons with the reference level are drawn."
    readers: dict[tuple[str, str, str], list[float]] = {}
    for row in records(findings.tables.get("readers")) if name == "comparisons" else ():
        readers.setdefault((row.factor, row.level, row.reference), []).append(row.estimate)
    intervals = []
    for row in records(table):
        own = readers.get((row.factor, row.level, row.reference), [])
        values = np.array([row.estimate, row.low, row.high, *(own if len(own) > 1 else ())])
        estimate, low, high, *dots = np.exp(np.minimum(values, 700)) if is_odds else values
        intervals.append(Interval(comparison_name(row), estimate, low, high, tuple(dots)))
    dotted = when(any(each.readers for each in intervals), " Small circles are single readers.")
    measure = measure_name(options).capitalize()
    margins = (options.margin, 1 / options.margin) if options.margin else ()
    return [
        IntervalChart(
            name=name,
            caption=f"{measure}s with {percent(options.level)} confidence intervals. Right of the "
            "line, the level named first is "
            f"{'preferred' if findings.study.is_pairs else 'graded higher'}.{dotted}{which}"
            + when(margins, " Dotted lines are the margin."),
            intervals=tuple(intervals),
            x_label=f"{measure} for {favoured(findings.study)}",
            no_effect=float(is_odds),
            axis="log" if is_odds else "linear",
            margins=margins,
        )
    ]


def share_charts(findings: Findings) -> list[Chart]:
    study, table = findings.study, findings.tables.get("frequencies")
    if table is None or table["score"].nunique() > _MOST_GRADES:
        return []
    grades = tuple(dict.fromkeys(table["score"]))
    table = table.head(_MOST_BARS * len(grades))
    bars = table.iloc[:: len(grades)]
    reading = (
        "A positive score favours the image named first, on whichever side it stood."
        if study.is_pairs
        else "Bars are comparable only if each has the same mix of the other conditions."
    )
    return [
        ShareChart(
            name="frequencies",
            caption="Share of each score as observed, and as the fixed-effects model predicts "
            f"for the same readings. {reading}",
            bars=tuple(spoken(row.factor, row.level) for row in records(bars)),
            grades=grades,
            panels={
                name.capitalize(): table[name].to_numpy().reshape(-1, len(grades))
                for name in ("observed", "predicted")
            },
        )
    ]


def _marked_points(study: GradingStudy) -> Iterator[tuple[str, FloatArray]]:
    for grouping in groupings(study):
        variable = grouping.variable
        for name, row in zip(grouping.names, one_row_each(grouping.group + 1)[1:], strict=True):
            values = variable.values[:: -1 if grouping.is_turned[row] else 1, row]
            *left, right = (study.conditions.point({variable: value}) for value in values)
            yield spoken(variable.column, name), right - sum(left)


def cumulative_charts(findings: Findings) -> list[Chart]:
    """With own cut-points or scales there is no one set of curves to draw."""
    study, paper = findings.study, findings.model.paper
    if study.specification.nominal or study.specification.scale or len(study.grades) > _MOST_GRADES:
        return []
    cuts = study.cuts.basis[0] @ paper.fit.parameters[paper.fit.model.spans.cuts]
    slopes = paper.fit.parameters[paper.core][study.n_cut_parameters :]
    origin = 0.0 if study.is_pairs else float(typical_location(paper).mean())
    if paper.is_separated:
        origin = float(np.median(cuts))
    level = (
        0.0 if study.is_pairs else (typical_location(paper) - study.conditions.fitted @ slopes)[0]
    )
    marks = {
        name: level + point[study.conditions.kept] @ slopes - origin
        for name, point in _marked_points(study)
    }
    reach = 12 * study.link.unit  # further out, an effect is as good as infinite
    marks = {name: place for name, place in list(marks.items())[:_MOST_MARKS] if abs(place) < reach}
    places = np.clip([*(cuts - origin), *marks.values()], -reach, reach)
    x = np.linspace(places.min() - 2.5 * study.link.unit, places.max() + 2.5 * study.link.unit, 200)
    where = (
        "each pair with the first named on the right"
        if study.is_pairs
        else "each level, averaged over the other conditions"
    )
    return [
        CumulativeChart(
            name="cumulative",
            caption="Cumulative probabilities in the fixed-effects model. Along a vertical line, "
            "the height of each band is the probability of that score. Dashed lines mark "
            f"{where}, for a typical reader and case.",
            x=x,
            cumulative=study.link.at((cuts - origin)[:, None] - x).below,
            grades=study.grades.names,
            marks=marks,
            x_label="Linear predictor"
            + (" (right minus left)" if study.is_pairs else " (sum of effects)"),
        )
    ]
