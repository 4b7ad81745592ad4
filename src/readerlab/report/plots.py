"""Lines and points on shared axes: psychometric curves, staircases and display curves."""

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from readerlab.core.charts import PlotChart, Trace
from readerlab.report.drawing import (
    COLOURS,
    DASHES,
    MOST_IN_LEGEND,
    WIDTH,
    columns_for,
    legend_below,
    panel_grid,
    plain_log_ticks,
    wrapped,
)

_MARKERS = "os^Dv"


def draw_plot(chart: PlotChart) -> Figure:
    n_panels = len(chart.panels)
    n_columns = columns_for(n_panels)
    height = 3.4 if n_panels == 1 else 0.7 + 1.9 * -(-n_panels // n_columns)
    figure, panels = panel_grid(n_panels, n_columns, (WIDTH, height))
    entries: dict[str, dict[str, Artist]] = {}
    for index, (axes, (title, traces)) in enumerate(zip(panels, chart.panels.items(), strict=True)):
        axes.set(xscale=chart.x_axis, yscale=chart.y_axis, title=wrapped(title, 84 // n_columns))
        if index:
            axes.sharex(panels[0])
            axes.sharey(panels[0])
        for guide in chart.guides:
            axes.axhline(guide, color="#BBBBBB", linewidth=0.7, zorder=0)
        for trace in traces:
            entries.setdefault(trace.label, {}).setdefault(trace.style, _trace(axes, trace))
        axes.set_xlabel(chart.x_label if index >= n_panels - n_columns else "")
        axes.set_ylabel(chart.y_label if index % n_columns == 0 else "")
    for axis in (panels[0].xaxis, panels[0].yaxis):
        if axis.get_scale() == "log":
            plain_log_ticks(axis)
    entries.pop("", None)
    if 0 < len(entries) <= MOST_IN_LEGEND:
        labels = [wrapped(label, 40) for label in entries]
        legend_below(figure, [tuple(styles.values()) for styles in entries.values()], labels)
    return figure


def _trace(axes: Axes, trace: Trace) -> Artist:
    colour, marker = COLOURS[trace.series % len(COLOURS)], _MARKERS[trace.series % len(_MARKERS)]
    if trace.style == "points":
        areas = 16 if trace.weights is None else 1.5 + 26 * trace.weights
        return axes.scatter(trace.x, trace.y, areas, colour, marker=marker, linewidths=0, alpha=0.8)
    if trace.style == "open":
        return axes.scatter(
            trace.x, trace.y, 9, "white", edgecolors=colour, linewidths=0.7, zorder=3
        )
    if trace.style == "range":
        return axes.plot(trace.x, trace.y, "|-", color=colour, linewidth=1.6, markersize=6)[0]
    dashes = DASHES[trace.series % len(DASHES)]
    return axes.plot(trace.x, trace.y, color=colour, linestyle=dashes, linewidth=1.1)[0]
