"""What all charts share: panels, colours, legends and axes.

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
from matplotlib.figure import Figure

from readerlab.core.charts import Chart
from readerlab.core.phrases import significant

WIDTH = 6.5  # inches
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
GREY = "#777777"
_DASHES = ("-", "--", "-.", ":")


@singledispatch
def draw(chart: Chart) -> Figure:
    raise NotImplementedError(type(chart))


def wrapped(label: str, width: int = 34) -> str:
    return textwrap.fill(label, width, max_lines=2, placeholder="…")


def grid_shape(n_panels: int) -> tuple[int, int]:
    n_columns = min(n_panels, 2 if n_panels == 4 else 3)
    return -(-n_panels // n_columns), n_columns


def new_figure(
    height: float, n_panels: int = 1, shape: tuple[int, int] | None = None, width: float = WIDTH
) -> tuple[Figure, list[Axes]]:
    figure, shape = Figure(figsize=(width, height)), shape or grid_shape(n_panels)
    return figure, [figure.add_subplot(*shape, i + 1) for i in range(n_panels)]


def colour_of(series: int) -> str:
    return COLOURS[series % len(COLOURS)]


def line_style(series: int) -> dict[str, Any]:
    return {"color": colour_of(series), "linestyle": _DASHES[series % len(_DASHES)]}


def grade_colours(ngrades: int) -> np.ndarray:
    return colormaps["cividis"](np.linspace(0.05, 0.98, ngrades))


def legend_below(figure: Figure, handles: Sequence[Any], labels: Sequence[str]) -> None:
    n_across = max(1, min(len(labels), 85 // (max(map(len, labels)) + 7)))
    figure.legend(handles, labels, loc="outside lower center", ncols=n_across, handlelength=2.8)


def plain_log_ticks(axis: Axis) -> None:
    decades = np.ptp(np.log10(axis.get_view_interval()))
    steps = (1,) if decades > 2.2 else (1, 2, 5) if decades > 0.7 else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=7))
    axis.set_major_formatter(lambda x, _: f"{x:,g}" if x < 1e6 else significant(x, 1))
    axis.set_minor_locator(ticker.NullLocator())
