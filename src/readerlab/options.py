"""What the user asked for, checked once. Loads no numerical library, so `--help` is quick."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Literal, get_args, get_origin

from readerlab.errors import OptionError
from readerlab.phrases import listed, quoted

Wide = Literal["reader", "modality"]
Decimal = Literal["point", "comma"]
Direction = Literal["higher", "lower"]
Weights = Literal["equal", "cases"]
MrmcMethod = Literal["auto", "one-shot", "or"]
DfRule = Literal["exact", "imrmc"]
GradingModel = Literal["mrmc", "fixed"]
LinkName = Literal["logit", "probit", "cloglog", "loglog", "cauchit"]
Coding = Literal["treatment", "sum"]

Names = str | Sequence[str]


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def split_names(names: Names | None) -> list[str]:
    """The items of a list, or of a comma-separated string."""
    items = names.split(",") if isinstance(names, str) else names or ()
    return [text for item in items if (text := str(item).strip())]


@dataclass(frozen=True)
class Options:
    def __post_init__(self) -> None:
        for field in fields(self):
            kinds = [field.type, *get_args(field.type)]
            choices = [c for kind in kinds if get_origin(kind) is Literal for c in get_args(kind)]
            value = getattr(self, field.name)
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
    wide: Wide | None = None
    wide_columns: Names | None = None
    sheet: str | None = None
    decimal: Decimal | None = None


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
        if not isinstance(self.seed, int) or self.seed < 0:
            raise OptionError(f"--seed cannot be {self.seed}. Give a whole number from 0 up.")


@dataclass(frozen=True)
class MrmcOptions(AnalysisOptions):
    diseased: Names | None = None
    weights: Weights = "equal"
    method: MrmcMethod = "auto"
    df_rule: DfRule = "exact"


@dataclass(frozen=True)
class GradingOptions(AnalysisOptions):
    formula: str | None = None
    model: GradingModel = "mrmc"
    link: LinkName = "logit"
    coding: Coding = "treatment"
