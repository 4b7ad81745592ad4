"""The contrast response, and the look-up table that would calibrate the display."""

import numpy as np
import pandas as pd

from readerlab.analysis.display.inputs import Readings
from readerlab.analysis.display.options import DisplayOptions
from readerlab.numerics import gsdf

USUAL_LEVELS = 18
LEAST_FOR_CALIBRATION = 9


def steps_table(readings: Readings, options: DisplayOptions) -> pd.DataFrame:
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


def calibration_table(readings: Readings, options: DisplayOptions) -> pd.DataFrame:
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


def summary_table(
    steps: pd.DataFrame, calibration: pd.DataFrame, options: DisplayOptions
) -> pd.DataFrame:
    deviation = steps["deviation_percent"].abs().to_numpy()
    worst = int(np.nanargmax(deviation))
    darkest, brightest = steps["luminance"].iloc[[0, -1]]
    row = {
        "max_deviation_percent": deviation[worst],
        "worst_level": steps["level"].iloc[worst],
        "tolerance_percent": options.tolerance,
        "within_tolerance": deviation[worst] <= options.tolerance,
        "n_levels": len(steps),
        "min_luminance": darkest,
        "max_luminance": brightest,
        "luminance_ratio": brightest / darkest,
        "ambient": options.ambient,
        "jnds": np.ptp(steps["target_jnd"].to_numpy()),
        "greys_kept": calibration["lut"].nunique() or np.nan,
    }
    return pd.DataFrame([row])
