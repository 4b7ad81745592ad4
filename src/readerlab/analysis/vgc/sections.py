"""The figures and tables of a VGC report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.comparisons import (
    interval_field,
    named,
    p_fields,
    records,
    spoken,
)
from readerlab.analysis.comparing.scopes import THESE_READERS_CAPTION
from readerlab.analysis.vgc.options import VgcOptions
from readerlab.analysis.vgc.wording import has_two_scopes
from readerlab.core.charts import Chart, Curve, CurveChart, Interval, IntervalChart
from readerlab.core.phrases import percent, when
from readerlab.core.result import Field, Section, TableView
from readerlab.numerics.inference.pooling import FEW_READERS
from readerlab.numerics.roc.curves import average_curve

_MOST_PANELS = 12
_AXES: dict[str, Any] = {
    "x_label": "Second: share at least a score",
    "y_label": "First: share at least a score",
}


def sections(tables: Mapping[str, pd.DataFrame], options: VgcOptions) -> list[Section]:
    tables = {
        name: named(table) if "reference" in table else table for name, table in tables.items()
    }
    name, reader, area = (
        Field("name", "Comparison", "text"),
        Field("reader", "Reader", "text"),
        Field("estimate", "VGC area"),
    )
    spread = (
        Field("se", "SE"),
        *[Field("df", "df", "brief")] * (options.method == "or"),
        interval_field(options.level),
    )

    def compared(caption: str, table: pd.DataFrame, in_summary: bool) -> TableView:
        return TableView(caption, table, (name, area, *spread, *p_fields(table)), in_summary)

    comparisons = [compared("Areas under the VGC curves.", tables["comparisons"], True)]
    if has_two_scopes(tables["comparisons"], options):
        is_few = tables["comparisons"]["n_readers"].max() <= FEW_READERS
        comparisons.append(compared(THESE_READERS_CAPTION, tables["these_readers"], bool(is_few)))
    measures = [
        f
        for m in ("rp", "rc", "rv")
        for f in (Field(m, m.upper(), "two"), Field(f"{m}_se", "SE", "two"))
    ]
    views = [
        TableView(
            "Each reader's area. Its standard error allows for new cases.",
            tables["readers"],
            (name, reader, area, spread[0]),
        ),
        TableView(
            "Svensson's measures for cases graded under both conditions: percentage agreement "
            "(PA), relative position (RP), relative concentration (RC) and relative rank "
            "variance (RV).",
            tables["svensson"],
            (name, reader, Field("pa", "PA", "percent"), *measures),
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
    if tables["readers"].empty:
        return [Section("Results", views=(*comparisons, means))]
    averaged, by_reader = _curve_charts(tables["points"])
    return [
        Section(
            "Results", charts=(averaged, _area_chart(tables, options)), views=(*comparisons, means)
        ),
        Section(
            "Each reader",
            charts=(by_reader,),
            views=tuple(view for view in views if len(view.rows)),
        ),
    ]


def _curve_charts(points: pd.DataFrame) -> tuple[Chart, Chart]:
    readers, pairs = list(dict.fromkeys(points["reader"])), list(dict.fromkeys(points["name"]))
    panels = {
        pair: tuple(
            Curve(
                spoken("Reader", str(reader)),
                *(np.r_[0, own[c].to_numpy()[::-1]] for c in ("reference_share", "level_share")),
                readers.index(reader),
            )  # type: ignore[call-arg]
            for reader, own in points[points["name"] == pair].groupby("reader", sort=False)
        )
        for pair in pairs[:_MOST_PANELS]
    }
    averages = tuple(
        Curve(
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


def _area_chart(tables: Mapping[str, pd.DataFrame], options: VgcOptions) -> Chart:
    readers = tables["readers"].groupby("name")["estimate"].agg(tuple)
    return IntervalChart(
        name="areas",
        caption=f"VGC areas with {percent(options.level)} confidence intervals. Small circles are "
        "single readers.",
        intervals=tuple(
            Interval(row.name, row.estimate, row.low, row.high, readers[row.name])
            for row in records(tables["comparisons"])
            if row.n_readers
        ),
        x_label="Area under the VGC curve",
        no_effect=0.5,
    )
