"""The figures of an MRMC report."""

from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.detection.curves import as_froc, curve_charts, empirical_lines, froc_lines
from readerlab.analysis.mrmc.methods import Method
from readerlab.core.charts import Chart, Interval, IntervalChart
from readerlab.core.phrases import decimal, percent, when
from readerlab.core.result import Tables


def difference_name(row: Any) -> str:
    return f"{spoken('Modality', row.level)} − {spoken('Modality', row.reference)}"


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
        lines = froc_lines(study)
        averaged, readers = curve_charts(study, lines, method.averages.weights, labels, "FROC")
        charts.append((as_froc(averaged), as_froc(readers)))
    has_panel = method.averages.n_readers.max() > 1
    return [averaged for averaged, _ in charts], [readers for _, readers in charts if has_panel]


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
