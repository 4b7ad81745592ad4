"""What the user asked of `power` and `simulate`, checked once. Loads no numerical library."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from readerlab.errors import OptionError
from readerlab.options import (
    CaseOptions,
    DesignKind,
    Fixed,
    Fractions,
    MetricName,
    Names,
    Side,
    flag,
    split_names,
)
from readerlab.phrases import quoted

Outcome = Literal["auc", "pc", "sensitivity", "specificity", "froc", "grading", "pairs", "dose"]
DesignChoice = Literal[DesignKind, "all"]
PowerMethod = Literal["auto", "formula", "one-shot", "or", "simulation"]

MAX_READERS = 200
MAX_CASES = 100_000
MAX_LISTED = 30
_RANGES = {
    "baseline": (0.05, 0.995),
    "prevalence": (0.001, 0.999),
    "reader_sd": (0, 5),
    "effect_sd": (0, 5),
    "case_sd": (0, 5),
    "case_effect_sd": (0, 5),
    "reader_correlation": (0, 0.95),
    "modality_correlation": (0, 0.95),
    "lesions_per_case": (1, 10),
    "false_marks": (0.05, 5),
    "side_bias": (-3, 3),
    "dose_odds": (1.05, 1000),
    "effect": (-1000, 1000),
}


@dataclass(frozen=True)
class SimulateOptions(CaseOptions):
    """None means a typical value, or the pilot's."""

    outcome: Outcome | None = None
    effect: float | None = None
    n_readers: Names | None = None
    n_cases: Names | None = None
    design: DesignChoice = "crossed"
    groups: int = 2
    readers_per_case: int = 2
    unpaired: bool = False
    baseline: float | None = None
    prevalence: float | None = None
    reader_sd: float | None = None
    effect_sd: float | None = None
    reader_correlation: float | None = None
    modality_correlation: float | None = None
    sd_ratio: Names | None = None
    grades: int | None = None
    lesions_per_case: float | None = None
    false_marks: float | None = None
    case_sd: float | None = None
    case_effect_sd: float | None = None
    side_bias: float | None = None
    doses: Names | None = None
    dose_odds: float | None = None
    compare: str | None = None
    criterion: str | None = None
    metric: MetricName | None = None
    specificity: Fractions | None = None
    sensitivity: Fractions | None = None
    threshold: float | str | None = None
    diseased: Names | None = None
    radius: float | None = None
    listed_reads: bool = False
    formula: str | None = None
    dose: str | None = None
    positive: Side | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, (least, most) in _RANGES.items():
            self._check_range(name, least, most)
        self._check_count("groups", 2, MAX_READERS)
        self._check_count("readers_per_case", 2, MAX_READERS)
        self._check_count("grades", 2, 21)
        for name, design in (("groups", "split-plot"), ("readers_per_case", "hybrid")):
            if getattr(self, name) != 2 and self.design not in {design, "all"}:
                raise OptionError(f"{flag(name)} needs --design {design}.")

    @property
    def reader_counts(self) -> list[int]:
        return self._counts("n_readers", 2, MAX_READERS)

    @property
    def case_counts(self) -> list[int]:
        return self._counts("n_cases", 2, MAX_CASES)

    def numbers(self, name: str, least: float, most: float) -> list[float]:
        """An option that takes one number or several."""
        items = split_names(getattr(self, name))
        if len(items) > MAX_LISTED:
            raise OptionError(f"{flag(name)} takes at most {MAX_LISTED} values.")
        for item in items:
            if not least <= _number(item) <= most:
                raise OptionError(
                    f"{flag(name)} cannot be {quoted(item)}. Give a number from {least:g} to "
                    f"{most:,.0f}, or several with commas between them."
                )
        return [float(item) for item in items]

    def _counts(self, name: str, least: int, most: int) -> list[int]:
        values = self.numbers(name, least, most)
        if not all(value.is_integer() for value in values):
            raise OptionError(f"{flag(name)} takes whole numbers.")
        return sorted({int(value) for value in values})

    def _check_range(self, name: str, least: float, most: float) -> None:
        value = getattr(self, name)
        if value is not None and not (isinstance(value, Real) and least <= float(value) <= most):
            raise OptionError(
                f"{flag(name)} cannot be {value}. Give a number from {least:g} to {most:g}."
            )


@dataclass(frozen=True)
class PowerOptions(SimulateOptions):
    target: float = 0.8
    margin: float | None = None
    method: PowerMethod = "auto"
    fixed: Fixed | None = None
    symmetric: bool = False
    plug_in: bool = False
    simulations: int = 1000
    resamples: int = 400
    cost_reader: float | None = None
    cost_case: float | None = None
    cost_reading: float | None = None
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_range("target", 0.5, 0.99)
        self._check_range("margin", 0.001, 0.999)
        self._check_count("simulations", 20, 10_000_000)
        self._check_count("resamples", 20, 100_000)
        self._check_count("jobs", 1, 1024)
        for name in ("cost_reader", "cost_case", "cost_reading"):
            self._check_range(name, 0, 1e12)
        if self.jobs and self.scheduler:
            raise OptionError(
                "--jobs is for this computer; with --scheduler, all workers are used."
            )

    @property
    def has_costs(self) -> bool:
        return bool(self.cost_reader or self.cost_case or self.cost_reading)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
