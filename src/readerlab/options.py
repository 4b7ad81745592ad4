"""What the user asked for, checked once. Loads no numerical library, so `--help` is quick."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from os import PathLike
from typing import Any, Literal, get_args, get_origin

from readerlab.errors import OptionError
from readerlab.phrases import listed, quoted

Wide = Literal["reader", "modality", "criterion", "reader_modality", "modality_reader"]
Decimal = Literal["point", "comma"]
Direction = Literal["higher", "lower"]
Weights = Literal["equal", "cases", "optimal"]
MetricName = Literal[
    "auc",
    "pauc",
    "binormal",
    "proper",
    "cbm",
    "pooled",
    "sensitivity",
    "specificity",
    "pc",
    "roi",
    "lroc",
    "pcl",
    "afroc",
    "wafroc",
    "afroc1",
    "wafroc1",
    "highest",
]
Covariance = Literal["jackknife", "delong", "unbiased"]
Fixed = Literal["readers", "cases"]
RocFitName = Literal["empirical", "binormal", "proper", "cbm"]
MrmcMethod = Literal["auto", "one-shot", "or", "dbm", "bootstrap", "ordinal", "all"]
DfRule = Literal["exact", "imrmc"]
GradingModel = Literal["mrmc", "fixed", "mixed"]
LinkName = Literal["logit", "probit", "cloglog", "loglog", "cauchit"]
Coding = Literal["treatment", "sum"]
Cutpoints = Literal["flexible", "symmetric", "equidistant"]
Side = Literal["right", "left"]
PairModel = Literal["symmetric", "no-side-bias", "paper"]
VgcFit = Literal["empirical", "binormal"]
VgcMethod = Literal["or", "bootstrap"]
FixedReaders = Literal["readers"]
Sigmoid = Literal["logistic", "gaussian", "weibull"]
Axis = Literal["linear", "log"]
ObserverName = Literal["ideal", "npw", "npwe", "cho"]
OBSERVER_LABELS = {"ideal": "Ideal", "npw": "NPW", "npwe": "NPWE", "cho": "CHO"}
Estimator = Literal["likelihood", "least-squares"]
DesignKind = Literal["crossed", "split-plot", "doctor-patient", "hybrid"]
Withdrawn = Literal["keep", "leave-out"]
Template = Literal["grading", "pairs", "roc", "aided", "froc", "staircase", "afc"]

Place = str | PathLike[str]
SavedMapping = str | PathLike[str] | dict[str, Any]
Names = str | float | Iterable[str | float]
Fractions = float | str  # 0.8, or a range such as '0.8-0.95'

_YES, _NO = {"true", "yes", "on", "1"}, {"false", "no", "off", "0", "none"}


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def split_names(names: Names | None) -> list[str]:
    """The items of a list or of a comma-separated string, or a lone number, as text."""
    if names is None:
        return []
    items = (
        names
        if isinstance(names, Iterable) and not isinstance(names, str)
        else str(names).split(",")
    )
    return [text for item in items if (text := str(item).strip())]


def yes_or_no(option: str, value: object) -> bool:
    """In Python any text but the empty one is true, and so would be 'no'."""
    word = str(value).strip().casefold()
    if word not in _YES | _NO:
        raise OptionError(f"{flag(option)} cannot be {quoted(value)}. Use True or False.")
    return word in _YES


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for field in fields(self):
            kinds = [field.type, *get_args(field.type)]
            choices = [c for kind in kinds if get_origin(kind) is Literal for c in get_args(kind)]
            value = getattr(self, field.name)
            if field.type is bool:
                object.__setattr__(self, field.name, yes_or_no(field.name, value))
            if choices and value not in [*choices, field.default]:
                raise OptionError(
                    f"{flag(field.name)} cannot be {quoted(value)}. Use {listed(choices, 'or')}."
                )


@dataclass(frozen=True)
class ReadOptions(Options):
    reader: str | None = None
    case: str | None = None
    modality: str | None = None
    truth: str | None = None
    score: str | None = None
    scale: Names | None = None
    missing: Names | None = None
    recode: Names | None = None
    wide: Wide | None = None
    wide_columns: Names | None = None
    sheet: str | None = None
    decimal: Decimal | None = None
    lesions: Any = None  # a path or a DataFrame
    criterion_column: str | None = None
    repeat_column: str | None = None
    right_answer: str | None = None
    ignore: Names | None = None
    header: Names | None = None
    encoding: str | None = None
    mapping: SavedMapping | None = None


@dataclass(frozen=True)
class AnalysisOptions(Options):
    reference: str | None = None
    direction: Direction | None = None
    level: float = 0.95
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.level, float) or not 0.5 <= self.level < 1:
            raise OptionError(
                f"--level cannot be {self.level}. Give the confidence level as a share from 0.5 "
                "to below 1, such as 0.95."
            )
        self._check_count("seed", 0, 2**64)

    @property
    def sign(self) -> int:
        """What the scores are multiplied by so that higher means disease, or better."""
        return -1 if self.direction == "lower" else 1

    def _check_count(self, name: str, least: int, most: int) -> None:
        value = getattr(self, name)
        if value is not None and not (isinstance(value, Integral) and least <= int(value) <= most):
            raise OptionError(
                f"{flag(name)} cannot be {value}. Give a whole number from {least} to {most:,}."
            )


@dataclass(frozen=True)
class CaseOptions(AnalysisOptions):
    """Of an analysis that takes the cases as a sample."""

    cluster: str | None = None


@dataclass(frozen=True)
class MrmcOptions(CaseOptions):
    diseased: Names | None = None
    metric: MetricName | None = None
    specificity: Fractions | None = None
    sensitivity: Fractions | None = None
    threshold: float | str | None = None
    standardise: bool = False
    method: MrmcMethod = "auto"
    covariance: Covariance | None = None
    fixed: Fixed | None = None
    weights: Weights = "equal"
    df_rule: DfRule = "exact"
    symmetric: bool = False
    resamples: int = 2000
    margin: float | None = None
    standalone: str | None = None
    subgroup: str | None = None
    radius: float | None = None
    listed_reads: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_count("resamples", 200, 1_000_000)
        if self.margin is not None and not (isinstance(self.margin, Real) and 0 < self.margin < 1):
            raise OptionError(
                f"--margin cannot be {self.margin}. Give the largest loss that would be accepted "
                "as a positive share, such as 0.05."
            )
        if self.radius is not None and not (isinstance(self.radius, Real) and self.radius > 0):
            raise OptionError(f"--radius cannot be {self.radius}. Give a positive distance.")


@dataclass(frozen=True)
class RocOptions(CaseOptions):
    diseased: Names | None = None
    fit: RocFitName = "empirical"
    symmetric: bool = False
    bins: Names | None = None
    radius: float | None = None
    listed_reads: bool = False


@dataclass(frozen=True)
class AgreementOptions(CaseOptions):
    predictor: str | None = None
    symmetric: bool = False


@dataclass(frozen=True)
class GradingOptions(CaseOptions):
    formula: str | None = None
    model: GradingModel = "mrmc"
    link: LinkName = "logit"
    coding: Coding = "treatment"
    cutpoints: Cutpoints | None = None
    nominal: Names | None = None
    scale_effects: Names | None = None
    positive: Side | None = None
    pair_model: PairModel = "symmetric"
    dose: str | None = None
    fixed: FixedReaders | None = None
    margin: float | None = None
    random: Names | None = None
    quadrature: int = 1
    raw_errors: bool = False
    bias_reduced: bool = False
    binary: bool = False
    permutations: int | None = None
    cross_validate: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_count("quadrature", 1, 50)
        self._check_count("permutations", 99, 1_000_000)
        self._check_count("cross_validate", 2, 100)
        needs = {
            "random": "mixed",
            "quadrature": "mixed",
            "scale_effects": "fixed",
            "cluster": "mrmc",
            "fixed": "mrmc",
        }
        for name, model in needs.items():
            if getattr(self, name) != getattr(GradingOptions, name) and self.model != model:
                raise OptionError(f"{flag(name)} needs --model {model}.")
        if self.bias_reduced and self.scale_effects:
            raise OptionError("--bias-reduced cannot be combined with --scale-effects.")
        if self.margin is not None and not (isinstance(self.margin, Real) and 0 < self.margin < 1):
            raise OptionError(
                f"--margin cannot be {self.margin}. Give the lowest odds ratio that would be "
                "accepted, between 0 and 1, such as 0.5."
            )
        if self.margin and self.link != "logit":
            raise OptionError("--margin is an odds ratio, so it needs --link logit.")


@dataclass(frozen=True)
class VgcOptions(CaseOptions):
    fit: VgcFit = "empirical"
    method: VgcMethod = "or"
    fixed: FixedReaders | None = None
    resamples: int = 2000

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_count("resamples", 200, 1_000_000)


@dataclass(frozen=True)
class PsychometricOptions(AnalysisOptions):
    sigmoid: Sigmoid = "logistic"
    axis: Axis | None = None
    alternatives: int | None = None
    guess: Fractions | None = None
    lapse: Fractions | None = None
    at: Names | None = None
    estimator: Estimator = "likelihood"
    adaptive: bool = False
    skip_reversals: int = 2
    ideal: str | None = None
    observers: Names | None = None
    level_column: str | None = None
    diseased: Names | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_count("alternatives", 2, 1000)
        self._check_count("skip_reversals", 0, 1000)
        if self.guess is not None and (self.ideal is not None or self.choices != 2):
            raise OptionError(
                "--guess is for tasks that are no forced choice, so it cannot be combined with "
                "--alternatives or --ideal."
            )

    @property
    def choices(self) -> int:
        return self.alternatives or 2


@dataclass(frozen=True)
class DisplayOptions(Options):
    ambient: float = 0.0
    tolerance: float = 10.0
    bits: int = 8

    def __post_init__(self) -> None:
        if not (isinstance(self.ambient, Real) and 0 <= self.ambient <= 1000):
            raise OptionError(
                f"--ambient cannot be {self.ambient}. Give the luminance that the dark screen "
                "reflects, from 0 to 1,000 cd/m²."
            )
        if not (isinstance(self.tolerance, Real) and 1 <= self.tolerance <= 100):
            raise OptionError(
                f"--tolerance cannot be {self.tolerance}. Give a percentage from 1 to 100, such "
                "as 10."
            )
        if self.bits not in range(8, 17):
            raise OptionError(f"--bits cannot be {self.bits}. Give a whole number from 8 to 16.")


COMMAND_OPTIONS: dict[str, type[AnalysisOptions]] = {
    "mrmc": MrmcOptions,
    "roc": RocOptions,
    "agreement": AgreementOptions,
    "vgr": GradingOptions,
    "vgc": VgcOptions,
    "psychometric": PsychometricOptions,
}
