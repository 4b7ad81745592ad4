"""Empirical curves, and the figures that show them."""

from dataclasses import replace

import numpy as np

from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.detection.inputs import RocStudy
from readerlab.core.charts import Curve, CurveChart
from readerlab.core.phrases import when
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.roc.curves import average_curve
from readerlab.ratings.hits import NO_LESION

_MOST_POINTS = 1000
Line = tuple[FloatArray, FloatArray]


def _thinned(x: FloatArray, y: FloatArray) -> Line:
    if len(x) <= _MOST_POINTS:
        return x, y
    shown = np.linspace(0, len(x) - 1, _MOST_POINTS).round().astype(int)
    return x[shown], y[shown]


def empirical_lines(study: RocStudy) -> list[Line]:
    readings, lines = study.readings, []
    absent, present = readings.histograms()
    for span in readings.bin_spans:
        x, y = (np.append(counts[span], 0)[::-1].cumsum() for counts in (absent, present))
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


def as_froc(chart: CurveChart) -> CurveChart:
    ends = [curve.x[-1] for curves in chart.panels.values() for curve in curves]
    return replace(
        chart, name=f"f{chart.name}", x_label="False marks per case", x_limit=max([0.1, *ends])
    )


def froc_lines(study: RocStudy) -> list[Line]:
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
