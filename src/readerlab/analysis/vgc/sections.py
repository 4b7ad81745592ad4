"""The figures and tables of a VGC report."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.levels import spoken
from readerlab.analysis.comparing.tables import (
    COMPARISON,
    READER,
    for_these_readers,
    interval_field,
    named,
    p_fields,
)
from readerlab.analysis.vgc.findings import VgcFindings
from readerlab.core.charts import Chart, CurveChart, Interval, IntervalChart, Trace
from readerlab.core.phrases import percent, when
from readerlab.core.result import Field, Section, Tables, TableView
from readerlab.numerics.roc.curves import average_curve

AREA, _SE = Field("estimate", "VGC area"), Field("se", "SE")
_MOST_PANELS = 12
_AXES: dict[str, Any] = {
    "x_label": "Second: share at least a score",
    "y_label": "First: share at least a score",
}


def sections(found: VgcFindings, tables: Tables) -> Iterator[Section]:
    options = found.options
    tables = {name: named(each) if "reference" in each else each for name, each in tables.items()}
    df = [Field("df", "df", "brief")] * (options.method == "or")

    def compared(table: pd.DataFrame) -> TableView:
        fields = COMPARISON, AREA, _SE, *df, interval_field(options.level), *p_fields(table)
        return TableView("Areas under the VGC curves.", table, fields, True)

    comparisons = [compared(tables["comparisons"])]
    if found.has_two_scopes:
        comparisons.append(for_these_readers(compared(tables["these_readers"]), found.n_readers))
    measures = [
        f
        for m in ("rp", "rc", "rv")
        for f in (Field(m, m.upper(), "two"), Field(f"{m}_se", "SE", "two"))
    ]
    views = [
        TableView(
            "Each reader's area. Its standard error allows for new cases.",
            tables["readers"],
            (COMPARISON, READER, AREA, _SE),
        ),
        TableView(
            "Svensson's measures for cases graded under both conditions: percentage agreement "
            "(PA), relative position (RP), relative concentration (RC) and relative rank "
            "variance (RV).",
            tables["svensson"],
            (COMPARISON, READER, Field("pa", "PA", "percent"), *measures),
        ),
    ]
    means = TableView(
        "Mean (VGA) scores. They treat ranks as distances, and are for description only.",
        tables["mean_scores"],
        (
            Field("level", "Condition", "text"),
            Field("n", "Readings", "count"),
            Field("mean", "Mean score", "two"),
        ),
    )
    yield found.design.section()
    if not found.pairs:
        yield Section("Results", views=(*comparisons, means))
        return
    averaged, by_reader = _curve_charts(tables["points"])
    charts = averaged, _area_chart(found, tables["readers"])
    yield Section("Results", charts=charts, views=(*comparisons, means))
    yield Section("Each reader", charts=(by_reader,), views=tuple(v for v in views if len(v.rows)))


def _curve_charts(points: pd.DataFrame) -> tuple[Chart, Chart]:
    readers, pairs = list(dict.fromkeys(points["reader"])), list(dict.fromkeys(points["name"]))
    panels = {
        pair: tuple(
            Trace(
                spoken("Reader", str(reader)),
                *(np.r_[0, own[c].to_numpy()[::-1]] for c in ("reference_share", "level_share")),
                readers.index(reader),
            )  # type: ignore[call-arg]
            for reader, own in points[points["name"] == pair].groupby("reader", sort=False)
        )
        for pair in pairs[:_MOST_PANELS]
    }
    averages = tuple(
        Trace(
            pair,
            *average_curve([(c.x, c.y) for c in curves], np.full(len(curves), 1 / len(curves))),
            index,
        )
        for index, (pair, curves) in enumerate(panels.items())
    )
    which = when(
        len(pairs) > _MOST_PANELS,
        f" The first {_MOST_PANELS} of {len(pairs)} comparisons are drawn.",
    )
    caption = (
        f"Above the diagonal, the condition named first is graded higher than the second.{which}"
    )
    return (
        CurveChart(
            name="vgc_averaged",
            caption=f"Reader-averaged VGC curves. {caption}",
            panels={"": averages},
            **_AXES,
        ),
        CurveChart(
            name="vgc_readers",
            caption=f"Each reader's VGC curve. {caption}",
            panels=panels,
            **_AXES,
        ),
    )


def _area_chart(found: VgcFindings, areas: pd.DataFrame) -> Chart:
    readers = areas.groupby("name")["estimate"].agg(tuple)
    return IntervalChart(
        name="areas",
        caption=f"VGC areas with {percent(found.options.level)} confidence intervals. Small "
        "circles are single readers.",
        intervals=tuple(
            Interval(row.name, row.estimate, row.low, row.high, readers[row.name])
            for row in found.comparisons
            if row.n_readers
        ),
        x_label="Area under the VGC curve",
        no_effect=0.5,
    )
