"""The tables of a display check."""

import numpy as np
import pandas as pd

from readerlab.analysis.display.findings import DisplayFindings
from readerlab.core.result import Tables


def tables(found: DisplayFindings) -> Tables:
    steps, calibration = found.steps, found.calibration
    darkest, brightest = steps["luminance"].iloc[[0, -1]]
    row = {
        "max_deviation_percent": found.worst_deviation,
        "worst_level": found.worst_step[1],
        "tolerance_percent": found.options.tolerance,
        "within_tolerance": found.is_within_tolerance,
        "n_levels": len(steps),
        "min_luminance": darkest,
        "max_luminance": brightest,
        "luminance_ratio": brightest / darkest,
        "ambient": found.options.ambient,
        "jnds": np.ptp(steps["target_jnd"].to_numpy()),
        "greys_kept": calibration["lut"].nunique() or np.nan,
    }
    return {"summary": pd.DataFrame([row]), "steps": steps, "calibration": calibration}
