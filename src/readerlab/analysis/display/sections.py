"""The sections of a display check's report."""

from readerlab.analysis.comparing.tables import records
from readerlab.analysis.display.inputs import Readings
from readerlab.analysis.display.options import DisplayOptions
from readerlab.core.charts import PlotChart, Trace
from readerlab.core.phrases import significant
from readerlab.core.result import Field, Section, Tables, TableView

_LEVEL = Field("level", "Level", "count")


def sections(readings: Readings, tables: Tables, options: DisplayOptions) -> list[Section]:
    (summary,), steps = records(tables["summary"]), tables["steps"]
    fields = (
        _LEVEL,
        Field("luminance", "Luminance", "two"),
        Field("target", "Target", "two"),
        Field("jnd", "JND index", "brief"),
        Field("deviation_percent", "Deviation (%)", "brief"),
    )
    caption = "Luminance in cd/m², and the deviation of the contrast in the step up to each level."
    parts = [
        Section(
            "Luminance",
            f"{len(readings.level):,} levels were measured. The luminance runs from "
            f"{significant(summary.min_luminance)} to {significant(summary.max_luminance)} cd/m², "
            f"a ratio of {significant(summary.luminance_ratio)}, and spans {summary.jnds:.0f} "
            "just-noticeable differences (JND).",
            (_luminance(readings, tables),),
        ),
        Section(
            "Contrast response",
            "",
            (_contrast(tables, options),),
            (TableView(caption, steps, fields, True),),
        ),
    ]
    if len(table := tables["calibration"]):
        fields_of_lut = (
            _LEVEL,
            Field("lut", "Driving level", "count"),
            Field("target", "Target", "two"),
            Field("achieved", "Achieved", "two"),
        )
        view = TableView(
            "Every 15th row of the calibration table; --calibration FILE.csv writes all 256.",
            table[::15],
            fields_of_lut,
        )
        text = (
            "This look-up table brings the display nearest the standard function. It keeps "
            f"{summary.greys_kept} of the 256 greys distinct."
        )
        parts.append(Section("Calibration", text, views=(view,)))
    return parts


def _luminance(readings: Readings, tables: Tables) -> PlotChart:
    steps = tables["steps"]
    standard = Trace("Standard function", steps["level"].to_numpy(), steps["target"].to_numpy(), 3)
    return PlotChart(
        name="luminance",
        caption="Measured luminance, and the standard function between the same ends.",
        panels={"": (Trace("Measured", readings.level, readings.luminance, 0, "points"), standard)},
        x_label="Driving level",
        y_label="Luminance (cd/m²)",
        y_axis="log",
    )


def _contrast(tables: Tables, options: DisplayOptions) -> PlotChart:
    steps, share = tables["steps"], options.tolerance / 100
    middle = steps["target_jnd"].rolling(2).mean().to_numpy()[1:]
    measured, wanted = (steps[name].to_numpy()[1:] for name in ("contrast", "target_contrast"))
    limits = [
        Trace(f"±{options.tolerance:g}%", middle, wanted * (1 + side * share), 1)
        for side in (-1, 1)
    ]
    return PlotChart(
        name="contrast_response",
        caption="The contrast of each step per just-noticeable difference.",
        panels={
            "": (
                Trace("Measured", middle, measured, 0, "points"),
                Trace("Standard function", middle, wanted, 3),
                *limits,
            )
        },
        x_label="JND index",
        y_label="Contrast per JND",
        y_axis="log" if measured.min() > 0 and share < 1 else "linear",
    )
