"""The figures of ROC reports."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparisons import records, spoken
from readerlab.analysis.mrmc.conclusion import Tables
from readerlab.analysis.mrmc.methods import Method
from readerlab.analysis.mrmc.study import RocStudy
from readerlab.charts import Chart, Curve, CurveChart, Interval, IntervalChart
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.curves import average_curve
from readerlab.phrases import decimal, percent, when
from readerlab.ratings.hits import NO_LESION

_MOST_POINTS = 1000
Line = tuple[FloatArray, FloatArray]


def difference_name(row: Any) -> str:
    return f"{spoken('Modality', row.level)} − {spoken('Modality', row.reference)}"


def _thinned(x: FloatArray, y: FloatArray) -> Line:
    shown = np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).round().astype(int)
    return x[shown], y[shown]


def empirical_lines(study: RocStudy) -> list[Line]:
    readings, lines = study.readings, []
    absent, present = readings.histograms()
    for span in readings.bin_spans:
        x, y = (np.r_[0, counts[span][::-1].cumsum()] for counts in (absent, present))
        lines.append(
            (x / x[-1], y / y[-1]) if x[-1] and y[-1] else (np.arange(2.0), np.full(2, np.nan))
        )
    if study.metric.name in {"lroc", "pcl"}:  # the lesions that were missed are never found
        lines = [(x[: np.argmax(x == 1) + 1], y[: np.argmax(x == 1) + 1]) for x, y in lines]
    return [_thinned(*line) for line in lines]


def curve_charts(
    study: RocStudy, lines: list[Line], weights: FloatArray, labels: list[str], kind: str
) -> tuple[CurveChart, CurveChart]:
    """The reader-averaged curves, and each reader's."""
    averages, panels = [], {}
    for index, name in enumerate(study.modalities):
        members = [
            g for g in np.flatnonzero(study.modality == index) if not np.isnan(lines[g][1]).any()
        ]
        if members:
            share = weights[index, members] / weights[index, members].sum()
            averages.append(
                Curve(labels[index], *average_curve([lines[g] for g in members], share), index)
            )
            panels[spoken("Modality", name)] = tuple(
                Curve(spoken("Reader", study.readers[study.reader[g]]), *lines[g], study.reader[g])
                for g in members
            )
    is_roc = kind.endswith(" ROC")
    caption = f"{kind[0].upper()}{kind[1:]} curves."
    if len(lines) > len(study.modalities):
        caption = f"Reader-averaged {kind} curves, averaged along the descending diagonals."
        caption += when(is_roc, " That keeps the mean area.")
        caption += when(kind == "FROC", " Each ends where its shortest reader's curve does.")
    caption += when(study.metric.band, " The partial area is that of the shaded range.")
    shape = CurveChart(
        name="roc_averaged",
        caption=caption,
        panels={"": tuple(averages)},
        x_label="False-positive fraction",
        y_label="True-positive fraction" if is_roc else "Fraction of lesions localised",
        has_diagonal=is_roc,
        band=study.metric.band,
    )
    return shape, replace(
        shape, name="roc_readers", caption=f"Each reader's {kind} curve.", panels=panels
    )


def metric_charts(method: Method, modalities: pd.DataFrame) -> tuple[list[Chart], list[Chart]]:
    """For the results, and for the section on each reader."""
    study, name = method.study, method.study.metric.name
    lines = empirical_lines(study)
    if name == "pc" or all(np.isnan(y).any() for _, y in lines):
        return [], []
    labels = [spoken("Modality", label) for label in study.modalities]
    shown = labels
    if name in {"auc", "roi"}:
        shown = [
            f"{label} (AUC {decimal(area)})"
            for label, area in zip(labels, modalities["estimate"], strict=True)
        ]
    kind = (
        "LROC"
        if name in {"lroc", "pcl"}
        else name.upper().replace("W", "w")
        if "froc" in name
        else "ROC"
    )
    charts = [curve_charts(study, lines, method.averages.weights, shown, f"empirical {kind}")]
    if study.items.marks and not method.options.standalone:
        lines = _froc_lines(study)
        averaged, readers = curve_charts(study, lines, method.averages.weights, labels, "FROC")
        charts.append((_as_froc(averaged), _as_froc(readers)))
    has_panel = method.averages.n_readers.max() > 1
    return [averaged for averaged, _ in charts], [readers for _, readers in charts if has_panel]


def _as_froc(chart: CurveChart) -> CurveChart:
    ends = [curve.x[-1] for curves in chart.panels.values() for curve in curves]
    return replace(
        chart, name=f"f{chart.name}", x_label="False marks per case", x_limit=max([0.1, *ends])
    )


def _froc_lines(study: RocStudy) -> list[Line]:
    assert study.items.marks is not None
    found, keys, lines = study.items.marks, ["modality", "reader"], []
    n_lesions = (found.lesions["lesion"] != NO_LESION).groupby(found.lesions["case"]).sum()
    marks, reads = dict(list(found.marks.groupby(keys))), dict(list(found.reads.groupby(keys)))
    for key in study.series_labels().itertuples(index=False):
        own, cases = marks.get(tuple(key), found.marks[:0]), reads[tuple(key)]["case"]
        by_score = (own["lesion"] != NO_LESION).groupby(-own["score"]).agg(["sum", "size"]).cumsum()
        x, y = np.r_[0, by_score["size"] - by_score["sum"]], np.r_[0, by_score["sum"]]
        lines.append(_thinned(x / len(cases), y / n_lesions[cases].sum()))
    return lines


def difference_charts(method: Method, tables: Tables) -> list[Chart]:
    options, title = method.options, method.study.metric.title
    readers = tables["readers"]
    own = {
        label: pd.Series(part["estimate"].to_numpy(), part["reader"])
        for label, part in readers.groupby("modality")
    }

    def by_reader(row: Any) -> tuple[float, ...]:
        first = own[row.level].iloc[0] if options.standalone else own[row.level]
        differences = (first - own[row.reference]).dropna()
        return tuple(differences) if len(differences) > 1 else ()

    intervals = {
        "differences": [
            Interval(difference_name(r), r.estimate, r.low, r.high, by_reader(r))
            for r in records(tables["comparisons"])
        ]
    }
    for name, column in (("subgroups", "subgroup"), ("methods", "method")):
        rows = records(tables.get(name)) if method.study.pairs else []
        pair = len(method.study.pairs) > 1
        intervals[name] = [
            Interval(
                getattr(r, column) + when(pair, f": {difference_name(r)}"),
                r.estimate,
                r.low,
                r.high,
            )
            for r in rows
        ]
    what = {
        "differences": "",
        "subgroups": f", by {options.subgroup}",
        "methods": ", by each method",
    }
    first = (
        "the modality named first"
        if len(method.study.pairs) != 1
        else spoken("modality", method.study.modalities[method.study.pairs[0][0]])
    )
    return [
        IntervalChart(
            name=name,
            caption=f"Differences in {title}{what[name]}, with {percent(options.level)} "
            f"confidence intervals. Right of the dashed line, {first} is higher."
            + when(any(each.readers for each in found), " Small circles are single readers.")
            + when(options.margin, " Dotted lines are the margin."),
            intervals=tuple(found),
            x_label=f"Difference in {title}",
            no_effect=0,
            margins=(-options.margin, options.margin) if options.margin else (),
        )
        for name, found in intervals.items()
        if found
    ]
