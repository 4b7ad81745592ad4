"""Efficiency against the ideal observer, from d_A and from thresholds.

The ideal observer's d_A is proportional to the amplitude. Its line therefore stands in for it at
every level, also at those where it never errs.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.tables import records
from readerlab.analysis.psychometric.performance import Performance
from readerlab.analysis.psychometric.plan import EFFICIENCY_PC, Plan
from readerlab.numerics.psychometric.curve import forced_choice_d_prime
from readerlab.numerics.roc.detectability import Line, squared_ratio

_ENDS = ("estimate", "low", "high")


def efficiency_tables(
    found: Sequence[Performance], ideal: str, plan: Plan
) -> dict[str, pd.DataFrame]:
    lines = {each.series.modality: each.line for each in found if each.series.reader == ideal}
    needed = float(forced_choice_d_prime(EFFICIENCY_PC, plan.options.choices))
    overall, by_level = [], []
    for each in (each for each in found if each.series.reader != ideal):
        best, labels = _triple(lines.get(each.series.modality, Line())), each.series.labels
        threshold = each.thresholds[EFFICIENCY_PC]
        amplitudes = np.array(
            [plan.to_level(x) for x in (threshold.estimate, threshold.high, threshold.low)]
        )
        # Amplitudes are in the inverse ratio of the slopes of lines that pass through them.
        slopes = needed / np.where(amplitudes > 0, amplitudes, np.nan)
        for formula, own in {"d_a": _triple(each.line), "threshold": tuple(slopes)}.items():
            overall.append(
                labels
                | {"formula": formula}
                | dict(zip(_ENDS, squared_ratio(own, best), strict=True))
            )
        name = "d_prime" if each.is_yes_no else "d_a"
        for row in records(each.levels[each.levels["level"] > 0]):
            own = tuple(getattr(row, name + end) / row.level for end in ("", "_low", "_high"))
            where = {"level": row.level, "n_trials": row.n_trials}
            by_level.append(
                labels | where | dict(zip(_ENDS, squared_ratio(own, best), strict=True))
            )
    sensitivity = [
        each.series.labels
        | dict(zip(_ENDS, _triple(each.line), strict=True))
        | {"p": each.line.p_fit}
        for each in found
    ]
    return {
        "efficiency": pd.DataFrame(overall),
        "efficiency_levels": pd.DataFrame(
            by_level, columns=["modality", "reader", "level", "n_trials", *_ENDS]
        ),
        "sensitivity": pd.DataFrame(sensitivity),
    }


def _triple(line: Line) -> tuple[float, ...]:
    return line.slope, line.low, line.high
