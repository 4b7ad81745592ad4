"""The contrast response, and the look-up table that would calibrate the display."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from readerlab.analysis.common.findings import Findings
from readerlab.analysis.display.inputs import Luminances, read_luminances
from readerlab.analysis.display.options import DisplayOptions
from readerlab.numerics import gsdf
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sources import Source
from readerlab.ratings.table import Ratings

USUAL_LEVELS = 18
LEAST_FOR_CALIBRATION = 9


@dataclass(frozen=True)
class DisplayFindings(Findings):
    options: DisplayOptions
    readings: Luminances
    steps: pd.DataFrame
    calibration: pd.DataFrame
    worst_step: tuple[int, int]  # from one level to the next
    worst_deviation: float  # in percent

    @property
    def is_within_tolerance(self) -> bool:
        return self.worst_deviation <= self.options.tolerance

    @property
    def inferred(self) -> dict[str, str]:
        return {f"{role}_column": name for role, name in self.readings.columns.items()}


def find(source: Source, reading: ReadOptions, options: DisplayOptions) -> DisplayFindings:
    readings = read_luminances(source, reading, options)
    # These have no rows, and only say which file was read, and how.
    origin = Ratings(pd.DataFrame(), readings.sheet, {}, None, reading, readings.sheet)
    steps, calibration = _steps(readings, options), _calibration(readings, options)
    level, deviation = steps["level"].tolist(), steps["deviation_percent"].abs().tolist()
    worst = int(np.nanargmax(deviation))
    step = level[worst - 1], level[worst]
    return DisplayFindings(origin, options, readings, steps, calibration, step, deviation[worst])


def _steps(readings: Luminances, options: DisplayOptions) -> pd.DataFrame:
    """One row per level checked; a step's figures stand on its upper row.

    Where many levels were measured and the usual 18 are among them, those are checked, because a
    tolerance that suits 17 steps is swamped by rounding over 255.
    """
    usual = np.isin(readings.level, np.linspace(0, 2**options.bits - 1, USUAL_LEVELS).round())
    checked = usual if usual.sum() == USUAL_LEVELS else slice(None)
    level, luminance = readings.level[checked], readings.luminance[checked]
    jnds = gsdf.target_jnds(level, luminance[0], luminance[-1])
    target = gsdf.luminance_of(jnds)
    contrast, wanted = (
        np.append(np.nan, gsdf.contrast_per_jnd(each, jnds)) for each in (luminance, target)
    )
    return pd.DataFrame(
        {
            "level": level.astype(int),
            "luminance": luminance,
            "target": target,
            "jnd": gsdf.jnd_of(luminance),
            "target_jnd": jnds,
            "contrast": contrast,
            "target_contrast": wanted,
            "deviation_percent": 100 * (contrast / wanted - 1),
        }
    )


def _calibration(readings: Luminances, options: DisplayOptions) -> pd.DataFrame:
    """For each 8-bit level, the driving level nearest its target. Empty if the readings are few."""
    driving = np.arange(2**options.bits)
    is_whole = readings.level[0] == 0 and readings.level[-1] == driving[-1]
    if not is_whole or len(readings.level) < LEAST_FOR_CALIBRATION:
        return pd.DataFrame(columns=["level", "lut", "target", "achieved"])
    native = gsdf.interpolated(readings.level, readings.luminance, driving)
    level, by_luminance = np.arange(256), np.argsort(native, kind="stable")
    target = gsdf.luminance_of(gsdf.target_jnds(level, native[0], native[-1]))
    lut = by_luminance[gsdf.nearest(native[by_luminance], target)]
    return pd.DataFrame({"level": level, "lut": lut, "target": target, "achieved": native[lut]})
