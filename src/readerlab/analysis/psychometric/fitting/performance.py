"""What is estimated for one reader under one modality, whatever the task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.psychometric.fitting.wanted_curve import CurvePlan
from readerlab.analysis.psychometric.inputs import TrialSeries
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.roc.detectability import Line


@dataclass(frozen=True)
class Bounds:
    """An estimate with its confidence limits."""

    estimate: float
    low: float
    high: float

    @property
    def is_bounded(self) -> bool:
        return bool(np.isfinite([self.estimate, self.low, self.high]).all())

    def as_levels(self, plan: CurvePlan) -> "Bounds":
        return Bounds(*map(plan.to_level, (self.estimate, self.low, self.high)))


@dataclass(frozen=True)
class Threshold(Bounds):
    """On the plan's axis."""

    errors: FloatArray  # each row's share of the estimate's error


@dataclass(frozen=True)
class Performance(ABC):
    series: TrialSeries
    levels: pd.DataFrame
    thresholds: dict[float, Threshold]
    fit: dict[str, Any]
    line: Line

    @property
    def is_yes_no(self) -> bool:
        return "hits" in self.levels

    @property
    def detectability(self) -> str:
        """The column of `levels` that `line` runs through."""
        return "d_prime" if self.is_yes_no else "d_a"

    @abstractmethod
    def proportion(self, level: FloatArray, plan: CurvePlan) -> FloatArray | None:
        """As fitted, if anything could be."""


def finite(values: FloatArray) -> FloatArray:
    return np.where(np.isfinite(values), values, np.nan)
