"""The options of `power` and `simulate`."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from readerlab.analysis.detection.options import Metric, Sensitivity, Specificity, Threshold
from readerlab.analysis.mrmc.options import Fixed
from readerlab.analysis.options import CaseOptions, Diseased, ListedReads, Radius
from readerlab.analysis.vgr.options import Dose, Formula, Positive
from readerlab.core.errors import OptionError
from readerlab.core.kinds import DesignKind
from readerlab.core.mentions import mention
from readerlab.core.options import (
    ASSUMPTIONS,
    COMPUTING,
    DESIGN,
    PILOT,
    QUESTION,
    Names,
    split_names,
)
from readerlab.core.phrases import listed, quoted

OutcomeName = Literal["auc", "pc", "sensitivity", "specificity", "froc", "grading", "pairs", "dose"]
PowerMethodName = Literal["auto", "formula", "one-shot", "or", "simulation"]

MAX_READERS = 200
MAX_CASES = 100_000
MAX_LISTED = 30
MAX_DOSES = 12
MAX_SIMULATED_CELLS = 2_000_000  # readers x cases, for which effects are drawn in any design
_COST = (0, 1e12)


class ReadingDesign(NamedTuple):
    who_reads: str  # with a place for the setting's value
    setting: str = ""  # the option that only this design takes


DESIGNS: dict[DesignKind, ReadingDesign] = {
    "crossed": ReadingDesign("every reader reads every case"),
    "split-plot": ReadingDesign(
        "readers and cases are divided into {} groups, and each reader reads the cases of their "
        "group",
        "groups",
    ),
    "doctor-patient": ReadingDesign("each reader reads their own cases"),
    "hybrid": ReadingDesign(
        "each case is read by {} of the readers, in rotation", "readers_per_case"
    ),
}


class SimulateOptions(CaseOptions):
    """None means a typical value, or the pilot's."""

    outcome: OutcomeName | None = QUESTION.option(
        None,
        "What the study measures: auc unless you say, or what the pilot holds. pc is the "
        "proportion correct, grading is of single images, and dose is a dose reduction.",
    )
    effect: float | None = QUESTION.option(
        None,
        "The true effect: a difference such as 0.05, for grading and pairs an odds ratio such as "
        "2, and for dose a share such as 0.3.",
        within=(-1000, 1000),
    )
    n_readers: Names | None = QUESTION.option(
        None, "The number of readers, or several such as 4,6,10."
    )
    n_cases: Names | None = QUESTION.option(
        None, "The number of different cases, diseased or not, or several."
    )
    design: Literal[DesignKind, "all"] = DESIGN.option(
        "crossed", "Who reads which case. all compares the designs and takes the cheapest."
    )
    groups: int = DESIGN.option(
        2,
        "In a split-plot design, the groups of readers that each have their own cases.",
        within=(2, MAX_READERS),
    )
    readers_per_case: int = DESIGN.option(
        2, "In a hybrid design, the readers of each case.", within=(2, MAX_READERS)
    )
    unpaired: bool = DESIGN.option(False, "Each modality has its own half of the cases.")
    baseline: float | None = ASSUMPTIONS.option(
        None, "The reference's AUC, wAFROC area or proportion; else 0.8.", within=(0.05, 0.995)
    )
    prevalence: float | None = ASSUMPTIONS.option(
        None,
        "The share of the study's cases that are diseased; else 0.5, or the pilot's.",
        within=(0.001, 0.999),
    )
    reader_sd: float | None = ASSUMPTIONS.option(
        None,
        "The SD of the readers' true figures (0.05; for sensitivity and specificity 0.08), or of "
        "their levels in log odds (0.7).",
        within=(0, 5),
    )
    effect_sd: float | None = ASSUMPTIONS.option(
        None,
        "The SD of the readers' own true effects (0.03; for sensitivity and specificity 0.05; in "
        "log odds 0.4). It decides how many readers are needed.",
        within=(0, 5),
    )
    reader_correlation: float | None = ASSUMPTIONS.option(
        None, "Between two readers' latent scores of a case; else 0.6.", within=(0, 0.95)
    )
    modality_correlation: float | None = ASSUMPTIONS.option(
        None,
        "Between one reader's latent scores of a case under the two modalities; else 0.5.",
        within=(0, 0.95),
    )
    sd_ratio: Names | None = ASSUMPTIONS.option(
        None,
        "The SD of diseased cases' scores over that of the others, or one for each modality; else "
        "1.",
    )
    grades: int | None = ASSUMPTIONS.option(
        None, "The steps of the scale; else continuous for auc, and 5 for grading.", within=(2, 21)
    )
    lesions_per_case: float | None = ASSUMPTIONS.option(
        None, "For froc, the mean number in a diseased case; else 1.5.", within=(1, 10)
    )
    false_marks: float | None = ASSUMPTIONS.option(
        None, "For froc, the mean number in a case; else 1.", within=(0.05, 5)
    )
    case_sd: float | None = ASSUMPTIONS.option(
        None, "For grading, the SD of the cases' levels in log odds; else 1.", within=(0, 5)
    )
    case_effect_sd: float | None = ASSUMPTIONS.option(
        None, "For grading, the SD of the cases' own log odds ratios; else 1.", within=(0, 5)
    )
    side_bias: float | None = ASSUMPTIONS.option(
        None, "For pairs, the preference for the right image in log odds; else 0.3.", within=(-3, 3)
    )
    doses: Names | None = ASSUMPTIONS.option(
        None, "For dose, the doses at which each case is shown; else 50,100, or the pilot's."
    )
    dose_odds: float | None = ASSUMPTIONS.option(
        None,
        "For dose, the odds ratio of a better grade when the dose doubles; else 4.",
        within=(1.05, 1000),
    )
    compare: str | None = PILOT.option(
        None, "The pilot's level to set against the reference, if it has more than two."
    )
    criterion: str | None = PILOT.option(
        None, "The pilot's grading question to plan for, if it has several."
    )
    metric: Metric = None
    specificity: Specificity = None
    sensitivity: Sensitivity = None
    threshold: Threshold = None
    diseased: Diseased = None
    radius: Radius = None
    listed_reads: ListedReads = False
    formula: Formula = None
    dose: Dose = None
    positive: Positive = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for design, (_, name) in DESIGNS.items():
            if name and self.has(name) and design not in self.designs:
                raise OptionError(f"{mention(name)} needs {mention('design', design)}.")

    def refuse(self, names: Iterable[str], reason: str) -> None:
        if given := [mention(name) for name in sorted(names) if self.has(name)]:
            raise OptionError(f"{listed(given)} cannot be used {reason}.")

    @property
    def designs(self) -> list[DesignKind]:
        return list(DESIGNS) if self.design == "all" else [self.design]

    @property
    def dose_levels(self) -> tuple[float, ...]:
        doses = tuple(sorted(set(self.numbers("doses", 0.001, 1e6))))
        if not 2 <= len(doses) <= MAX_DOSES:
            raise OptionError(
                f"{mention('doses')} needs from 2 to {MAX_DOSES} different doses, such as 50,100."
            )
        return doses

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
            raise OptionError(f"{mention(name)} takes at most {MAX_LISTED} values.")
        for item in items:
            if not least <= _number(item) <= most:
                raise OptionError(
                    f"{mention(name)} cannot be {quoted(item)}. Give a number from {least:g} to "
                    f"{most:,.0f}, or several with commas between them."
                )
        return [float(item) for item in items]

    def _counts(self, name: str, least: int, most: int) -> list[int]:
        values = self.numbers(name, least, most)
        if not all(value.is_integer() for value in values):
            raise OptionError(f"{mention(name)} takes whole numbers.")
        return sorted({int(value) for value in values})


class PowerOptions(SimulateOptions):
    target: float = QUESTION.option(0.8, "The power that is wanted.", within=(0.5, 0.99))
    margin: float | None = QUESTION.option(
        None,
        "Plan for non-inferiority: the largest loss that is accepted, such as 0.05. For grading "
        "and pairs, the lowest odds ratio that is, such as 0.5.",
        within=(0.001, 0.999),
    )
    method: PowerMethodName = QUESTION.option(
        "auto",
        "formula is for the default analysis, which is one-shot where that suits. or is Hillis, "
        "Obuchowski and Berbaum's formula. auto simulates only where there is no formula.",
    )
    fixed: Fixed = None
    symmetric: bool = QUESTION.option(
        False,
        f"Plan for mrmc {mention('symmetric')}, which near 1 shows non-inferiority too easily.",
    )
    plug_in: bool = QUESTION.option(
        False, "Take a pilot's variances as exact. The plan is then often too small."
    )
    simulations: int = COMPUTING.option(
        1000, "The number of simulated studies for each plan.", within=(20, 10_000_000)
    )
    resamples: int = COMPUTING.option(
        400,
        "How often the pilot's variances are redrawn, to show their uncertainty.",
        within=(20, 100_000),
    )
    cost_reader: float | None = DESIGN.option(
        None, "The cost of recruiting and training a reader, in any unit.", within=_COST
    )
    cost_case: float | None = DESIGN.option(None, "The cost of collecting a case.", within=_COST)
    cost_reading: float | None = DESIGN.option(None, "The cost of one reading.", within=_COST)
    jobs: int | None = COMPUTING.option(
        None, "The number of processes; else one for each core.", within=(1, 1024)
    )
    scheduler: str | None = COMPUTING.option(
        None, "The address of a Dask scheduler to run on, such as tcp://head-node:8786."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.jobs and self.scheduler:
            raise OptionError(
                f"{mention('jobs')} is for this computer; with {mention('scheduler')}, all workers "
                "are used."
            )

    @property
    def has_costs(self) -> bool:
        return bool(self.cost_reader or self.cost_case or self.cost_reading)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
