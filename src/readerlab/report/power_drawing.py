"""The figure of power over readers and cases."""

from matplotlib import ticker
from matplotlib.figure import Figure

from readerlab.core.charts import PowerChart
from readerlab.report.drawing import COLOURS, DASHES, GREY, WIDTH


def draw_power(chart: PowerChart) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.7))
    axes = figure.add_subplot()
    axes.axhline(chart.target, color=GREY, linewidth=0.8, linestyle=(0, (1, 3)))
    lines = [
        axes.plot(
            curve.x,
            curve.y,
            color=COLOURS[curve.series % len(COLOURS)],
            linestyle=DASHES[curve.series % len(DASHES)],
            linewidth=1.4,
        )[0]
        for curve in chart.curves
    ]
    for series, cases, power, se in chart.simulated:
        colour = COLOURS[series % len(COLOURS)]
        axes.errorbar(cases, power, 2 * se, fmt="o", color=colour, markersize=3, linewidth=0.8)
    axes.plot(*chart.chosen, "o", color="black", markersize=10, mfc="none", mew=1.2)
    axes.set(xlim=(0, max(curve.x[-1] for curve in chart.curves)), ylim=(0, 1.02))
    axes.set(xlabel="Cases", ylabel="Power")
    axes.xaxis.set_major_locator(ticker.MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    labels = [curve.label for curve in chart.curves]
    figure.legend(lines[::-1], labels[::-1], loc="outside right center", handlelength=2.8)
    return figure
