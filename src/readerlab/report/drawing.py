"""Each kind of chart on a matplotlib figure.

Colours are Okabe and Ito's, or run from dark to light, and lines also differ in their dashes:
nothing is lost to a colour-blind reader or in greyscale.
"""

import textwrap
from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from readerlab.core.charts import (
    Chart,
    CumulativeChart,
    CurveChart,
    DesignChart,
    IntervalChart,
    ShareChart,
)
from readerlab.core.phrases import significant

WIDTH = 6.5  # inches
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", "--", "-.", ":")
GREY = "#777777"
MOST_IN_LEGEND = 14
_MOST_ROWS = 70


@singledispatch
def draw(chart: Chart) -> Figure:
    raise NotImplementedError(type(chart))


def wrapped(label: str, width: int = 34) -> str:
    return textwrap.fill(label, width, max_lines=2, placeholder="…")


def panel_grid(
    n_panels: int, n_columns: int, size: tuple[float, float]
) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=size)
    n_rows = -(-n_panels // n_columns)
    return figure, [figure.add_subplot(n_rows, n_columns, i + 1) for i in range(n_panels)]


def columns_for(n_panels: int) -> int:
    return min(n_panels, 2 if n_panels == 4 else 3)


def legend_below(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    n_across = max(1, min(len(labels), 85 // (max(map(len, labels)) + 7)))
    figure.legend(handles, labels, loc="outside lower center", ncols=n_across, handlelength=2.8)


def plain_log_ticks(axis: Axis) -> None:
    decades = np.ptp(np.log10(axis.get_view_interval()))
    steps = (1,) if decades > 2.2 else (1, 2, 5) if decades > 0.7 else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=7))
    axis.set_major_formatter(lambda x, _: f"{x:,g}" if x < 1e6 else significant(x, 1))
    axis.set_minor_locator(ticker.NullLocator())


def _grade_colours(n_grades: int) -> np.ndarray:
    return colormaps["cividis"](np.linspace(0.05, 0.98, n_grades))


@draw.register
def _curves(chart: CurveChart) -> Figure:
    n_panels = len(chart.panels)
    n_columns = columns_for(n_panels)
    # Square panels overlap their labels unless the figure has height to spare.
    size = (WIDTH, -(-n_panels // n_columns) * (WIDTH / n_columns + 0.3) + 0.55)
    figure, panels = panel_grid(n_panels, n_columns, size if n_panels > 1 else (4.2, 4.2))
    n_series = len({curve.series for curves in chart.panels.values() for curve in curves})
    is_crowd = n_series > MOST_IN_LEGEND
    entries: dict[int, tuple[Line2D, str]] = {}
    for axes, (title, curves) in zip(panels, chart.panels.items(), strict=True):
        if chart.band:
            shade = axes.axvspan if chart.band.axis == "x" else axes.axhspan
            shade(chart.band.low, chart.band.high, color="#EBEBEB", linewidth=0)
        if chart.has_diagonal:
            axes.plot([0, 1], [0, 1], color="#BBBBBB", linewidth=0.7)
        for curve in curves:
            style = 0 if is_crowd else curve.series
            (line,) = axes.plot(
                curve.x,
                curve.y,
                color=COLOURS[style % len(COLOURS)],
                linestyle="" if curve.is_points else DASHES[style % len(DASHES)],
                marker="o" if curve.is_points else "",
                markersize=3 if len(curve.x) < 30 else 1,
                linewidth=0.7 if is_crowd else 1.2 if n_panels > 1 else 1.7,
                alpha=0.5 if is_crowd else 1,
            )
            entries.setdefault(curve.series, (line, wrapped(curve.label, 40)))
        axes.set(
            xlim=(-0.01 * chart.x_limit, 1.01 * chart.x_limit),
            ylim=(-0.01, 1.01),
            box_aspect=1,
            title=wrapped(title, 28),
        )
        axes.set_xlabel(chart.x_label)
        if panels.index(axes) % n_columns == 0:
            axes.set_ylabel(chart.y_label)
    if not is_crowd:
        lines, labels = zip(*(entries[series] for series in sorted(entries)), strict=True)
        if n_panels == 1 and _has_room_for_legend(chart, len(lines)):
            panels[0].legend(lines, labels, loc="lower right", handlelength=2.8)
        elif n_panels == 1:
            figure.set_figwidth(WIDTH + 0.5)
            figure.legend(lines, labels, loc="outside right center", handlelength=2.8)
        else:
            legend_below(figure, lines, labels)
    return figure


def _has_room_for_legend(chart: CurveChart, n_entries: int) -> bool:
    """Whether the lower right corner is free of curves."""
    curves = [curve for panel in chart.panels.values() for curve in panel]
    return n_entries <= 5 and not any(
        ((curve.x > 0.3 * chart.x_limit) & (curve.y < 0.06 * (n_entries + 1))).any()
        for curve in curves
    )


@draw.register
def _intervals(chart: IntervalChart) -> Figure:
    intervals = chart.intervals[:_MOST_ROWS]
    labels = [wrapped(each.label, 44) for each in intervals]
    row_height = 0.36 if len(intervals) <= 15 or "\n" in "".join(labels) else 0.2
    figure, (axes,) = panel_grid(1, 1, (WIDTH, 0.95 + row_height * len(intervals)))
    axes.set_xscale(chart.axis)
    axes.axvline(chart.no_effect, color=GREY, linewidth=0.8, linestyle="--")
    for margin in chart.margins:
        axes.axvline(margin, color=COLOURS[1], linewidth=1, linestyle=":")
    for row, each in enumerate(intervals):
        below = np.full(len(each.readers), row + 0.25)
        axes.plot(each.readers, below, "o", markersize=3, color=GREY, mfc="none", mew=0.7)
        axes.plot(each.estimate, row, "s", color=COLOURS[0], markersize=5.5)
        ends = [end for end in (each.low, each.high) if _is_drawable(end, chart)]
        axes.plot(ends, [row] * len(ends), "|", color=COLOURS[0], markersize=6)
    left, right = axes.get_xlim()
    for row, each in enumerate(intervals):
        axes.plot(np.clip([each.low, each.high], left, right), [row, row], color=COLOURS[0])
        for end, edge, arrow in ((each.low, left, "<"), (each.high, right, ">")):
            if not (np.isnan(end) or _is_drawable(end, chart)):
                axes.plot(edge, row, arrow, color=COLOURS[0], markersize=5, clip_on=False)
    axes.set_yticks(range(len(intervals)), labels)
    axes.set(xlim=(left, right), ylim=(len(intervals) - 0.4, -0.6), xlabel=chart.x_label)
    if len(intervals) < len(chart.intervals):
        axes.set_title(f"The first {len(intervals)} of {len(chart.intervals)}")
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    if chart.axis == "log":
        plain_log_ticks(axes.xaxis)
    return figure


def _is_drawable(value: float, chart: IntervalChart) -> bool:
    return bool(1e-30 < value < 1e30 if chart.axis == "log" else np.isfinite(value))


@draw.register
def _cumulative(chart: CumulativeChart) -> Figure:
    marks = sorted(chart.marks.items(), key=lambda mark: mark[1])
    labels = [textwrap.shorten(label, 28, placeholder="…") for label, _ in marks]
    figure, (axes,) = panel_grid(1, 1, (WIDTH, 3.3 + 0.065 * max(map(len, labels), default=0)))
    edges = np.vstack([np.zeros(len(chart.x)), chart.cumulative, np.ones(len(chart.x))])
    bands = [
        axes.fill_between(chart.x, low, high, color=colour, alpha=0.55, linewidth=0)
        for low, high, colour in zip(
            edges, edges[1:], _grade_colours(len(chart.grades)), strict=False
        )
    ]
    axes.plot(chart.x, chart.cumulative.T, color="black", linewidth=0.9)
    places = [place for _, place in marks]
    spread = _spread(places, chart.x[0], chart.x[-1])
    for label, place, label_place in zip(labels, places, spread, strict=True):
        axes.axvline(place, color="black", linewidth=0.7, linestyle="--")
        axes.plot([place, label_place], [1, 1.05], color="black", linewidth=0.5, clip_on=False)
        axes.text(label_place, 1.06, label, rotation=90, ha="center", va="bottom", fontsize=8)
    axes.set(xlim=chart.x[[0, -1]], ylim=(0, 1), xlabel=chart.x_label)
    axes.set_ylabel("Probability of at most this score")
    names = [wrapped(grade, 16) for grade in chart.grades]
    figure.legend(bands[::-1], names[::-1], title="Score", loc="outside right center")
    return figure


def _spread(places: Sequence[float], left: float, right: float) -> np.ndarray:
    """Ascending places moved just enough that upright labels do not overlap."""
    gaps = np.arange(len(places)) * (right - left) / max(36, len(places))
    packed = np.array(places) - gaps
    rising = (np.maximum.accumulate(packed) + np.minimum.accumulate(packed[::-1])[::-1]) / 2
    return rising + gaps


@draw.register
def _shares(chart: ShareChart) -> Figure:
    n_panels = len(chart.panels)
    figure, panels = panel_grid(n_panels, n_panels, (WIDTH, 1.3 + 0.27 * len(chart.bars)))
    colours = _grade_colours(len(chart.grades))
    for axes, (title, shares) in zip(panels, chart.panels.items(), strict=True):
        bars = []
        for grade, (widths, ends) in enumerate(
            zip(100 * shares.T, 100 * shares.cumsum(1).T, strict=True)
        ):
            bar = axes.barh(
                range(len(shares)),
                widths,
                0.75,
                ends - widths,
                color=colours[grade],
                edgecolor="white",
                linewidth=0.5,
            )
            texts = [f"{width:.0f}" if width >= 3.5 * n_panels else "" for width in widths]
            ink = "white" if grade < len(colours) / 2 else "black"
            axes.bar_label(bar, texts, label_type="center", color=ink, fontsize=7)
            bars.append(bar[0])
        names = [wrapped(bar, 28) if axes is panels[0] else "" for bar in chart.bars]
        axes.set_yticks(range(len(shares)), names)
        axes.set(xlim=(0, 100), ylim=(len(shares) - 0.5, -0.5), title=title, xlabel="Readings (%)")
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    names = [wrapped(grade, 16) for grade in chart.grades]
    n_across = min(len(names), 70 // (max(map(len, names)) + 6))
    figure.legend(bars, names, title="Score", loc="outside lower center", ncols=n_across)
    return figure


@draw.register
def _design(chart: DesignChart) -> Figure:
    n_panels, n_readers = len(chart.panels), len(chart.readers)
    n_columns = columns_for(n_panels)
    height = -(-n_panels // n_columns) * (0.85 + 0.14 * min(max(n_readers, 3), 24))
    figure, panels = panel_grid(n_panels, n_columns, (WIDTH, height))
    edges = np.cumsum([0, *chart.case_groups.values()])
    shades = LinearSegmentedColormap.from_list("read", ["#F2F2F2", COLOURS[0]])
    named = range(0, n_readers, -(-n_readers // 24))
    for index, (axes, (title, shares)) in enumerate(zip(panels, chart.panels.items(), strict=True)):
        axes.imshow(
            shares,
            shades,
            vmin=0,
            vmax=1,
            aspect="auto",
            interpolation="nearest",
            extent=(0, edges[-1], n_readers - 0.5, -0.5),
        )
        if n_readers <= 60:
            axes.hlines(np.arange(n_readers - 1) + 0.5, 0, edges[-1], color="white", linewidth=1)
        if edges[-1] * n_columns <= 120:
            axes.vlines(np.arange(edges[-1]), -0.5, n_readers - 0.5, color="white", linewidth=0.6)
        axes.vlines(edges[1:-1], -0.5, n_readers - 0.5, color="white", linewidth=2.5)
        groups = [f"{size:,}\n{name}" for name, size in chart.case_groups.items()]
        axes.set_xticks((edges[1:] + edges[:-1]) / 2, groups, fontsize=8)
        is_first = index % n_columns == 0
        names = [chart.readers[row][:24] if is_first else "" for row in named]
        axes.set_yticks(named, names, fontsize=8)
        axes.set(title=wrapped(title, 84 // n_columns), ylabel="Reader" if is_first else "")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure
