"""What is estimated for one reader under one modality, whatever the task."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.psychometric.inputs import Series
from readerlab.analysis.psychometric.plan import EFFICIENCY_PC, Plan
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.psychometric.curve import Curve
from readerlab.numerics.roc.detectability import Line


@dataclass(frozen=True)
class Threshold:
    """On the plan's axis. `errors` holds each row's share of the estimate's error."""

    estimate: float
    low: float
    high: float
    errors: FloatArray

    @property
    def is_bounded(self) -> bool:
        return bool(np.isfinite([self.estimate, self.low, self.high]).all())


@dataclass(frozen=True)
class Performance:
    series: Series
    levels: pd.DataFrame
    thresholds: dict[float, Threshold]
    fit: dict[str, Any]
    line: Line
    curve: Curve | None = None
    is_step: bool = False
    is_yes_no: bool = False


def wanted_proportions(plan: Plan) -> list[float]:
    return list(dict.fromkeys([*plan.at, *([EFFICIENCY_PC] if plan.options.ideal else [])]))


def finite(values: FloatArray) -> FloatArray:
    return np.where(np.isfinite(values), values, np.nan)
