"""The display check from photometer readings to result."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from readerlab.analysis.common.assemble import assemble
from readerlab.analysis.common.references import cite
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.display import tables
from readerlab.analysis.display.inputs import Readings, read_luminances
from readerlab.analysis.display.options import DisplayOptions
from readerlab.analysis.display.sections import sections
from readerlab.core.phrases import listed, when
from readerlab.core.result import Note, Result, Tables
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sources import Source
from readerlab.ratings.table import Ratings


def run(source: Source, reading: ReadOptions, options: DisplayOptions) -> Result:
    readings = read_luminances(source, reading, options)
    steps = tables.steps_table(readings, options)
    calibration = tables.calibration_table(readings, options)
    found = {
        "summary": tables.summary_table(steps, calibration, options),
        "steps": steps,
        "calibration": calibration,
    }
    return assemble(
        "display",
        "Display check",
        Ratings(pd.DataFrame(), readings.sheet, {}, None, reading, readings.sheet),
        options,
        conclusion=_conclusion(found),
        tables=found,
        sections=sections(readings, found, options),
        methods=f"Luminance at {len(steps)} driving "
        f"levels{when(options.ambient, f', with {options.ambient:g} cd/m² added for room light,')} "
        f"was compared with the grayscale standard display function {cite('gsdf')}, spread in "
        "equal steps of just-noticeable differences between the lowest and the highest level. "
        "Each step's contrast, 2(L2 − L1)/(L2 + L1), was compared with that of the standard "
        "function.",
        notes=_notes(readings, found, options),
        inferred={f"{role}_column": name for role, name in readings.columns.items()},
    )


def _conclusion(found: Tables) -> str:
    (summary,), levels = records(found["summary"]), found["steps"]["level"]
    below = levels[levels < summary.worst_level].max()
    # 10.04 must not read as 10.0 beside a verdict that it is over 10.
    places = 1 if abs(summary.max_deviation_percent - summary.tolerance_percent) > 0.1 else 3
    return (
        f"The contrast response is {'within' if summary.within_tolerance else 'outside'} "
        f"{summary.tolerance_percent:g}% of the DICOM grayscale standard display function. The "
        f"largest deviation is {summary.max_deviation_percent:.{places}f}%, in the step from "
        f"level {below} to {summary.worst_level}."
    )


def _notes(readings: Readings, found: Tables, options: DisplayOptions) -> Iterator[Note]:
    level, n_checked, top = readings.level, len(found["steps"]), 2**options.bits - 1
    if level[0] > 0 or level[-1] < top:
        yield Note(
            "part_of_range",
            f"Only levels {level[0]:.0f} to {level[-1]:.0f} of 0 to {top} were measured, so the "
            "check holds for these alone and there is no calibration table.",
            True,
        )
    if n_checked < tables.USUAL_LEVELS:
        yield Note(
            "few_levels",
            f"With {n_checked} levels in place of {tables.USUAL_LEVELS}, wide steps can hide a "
            f"deviation. A calibration table needs {tables.LEAST_FOR_CALIBRATION} or more.",
            True,
        )
    elif n_checked > tables.USUAL_LEVELS:
        yield Note(
            "many_levels",
            f"All {n_checked} levels were checked, as the usual {tables.USUAL_LEVELS} are not "
            "among them. Narrow steps deviate more, from rounding and the photometer's noise.",
            True,
        )
    elif n_checked < len(level):
        yield Note(
            "usual_levels",
            f"The contrast response uses {n_checked} evenly spaced levels, and the calibration "
            f"table all {len(level):,}.",
        )
    if len(falls := level[1:][np.diff(readings.luminance) < 0]):
        yield Note(
            "not_rising",
            f"The luminance falls on the way to level {listed(falls.astype(int))}. Measure there "
            "again before you use the calibration table.",
            True,
        )
    if not options.ambient:
        yield Note(
            "no_ambient",
            "No room light was added. If the photometer touched the screen, give --ambient.",
        )
    if len(found["calibration"]) and len(level) <= top:
        yield Note(
            "interpolated",
            "The calibration table interpolates between the measured levels. Measure again after "
            "you apply it.",
        )
    if found["summary"]["within_tolerance"].item():
        yield Note(
            "already_calibrated",
            "Do not apply the calibration table on top of the display's own calibration.",
        )
    yield Note(
        "no_acceptance_test",
        "This checks the contrast response alone, and is no acceptance test of a display. The "
        "lowest level has no step, so its contrast is blank.",
    )
