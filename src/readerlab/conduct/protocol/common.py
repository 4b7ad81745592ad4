"""The parts of a protocol that every kind of study has."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from readerlab.core.phrases import quoted
from readerlab.ratings.sheets.cells import cell_text
from readerlab.ratings.sheets.labels import first_twins

MAX_READERS = 500

Label = Annotated[str, AfterValidator(cell_text), Field(min_length=1, max_length=200)]
Text = Annotated[str, Field(max_length=20_000)]
Positive = Annotated[float, Field(gt=0, le=1e9)]
Count = Annotated[int, Field(ge=0, le=100_000)]


class Value(BaseModel):
    """A misspelt key is refused, as it would otherwise leave a default in force."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


def require_distinct(labels: list[str] | tuple[str, ...], noun: str) -> None:
    if twins := first_twins([label.casefold() for label in labels]):
        raise ValueError(f"the {noun} {quoted(labels[twins[1]])} is there twice")


class PlannedAnalysis(Value):
    """Any other key is an option of the command."""

    model_config = ConfigDict(extra="allow")

    command: Literal["mrmc", "vgr", "vgc", "psychometric"] | None = None
    question: Label | None = None

    @property
    def options(self) -> dict[str, Any]:
        return {key.replace("-", "_"): value for key, value in (self.model_extra or {}).items()}


class Sittings(Value):
    warm_up: Annotated[int, Field(ge=0, le=1000)] = 0
    break_every: Count = 0


class BaseProtocol(Value):
    title: Label = "Reader study"
    seed: Annotated[int, Field(ge=0, lt=2**63)]
    readers: Annotated[tuple[Label, ...], Field(min_length=1, max_length=MAX_READERS)]
    qualifications: dict[Label, Text] = {}
    replaces: dict[Label, Label] = {}  # a reader who is dealt an earlier one's cases
    instructions: Text = ""
    sample_size: Text = ""
    analysis: PlannedAnalysis = PlannedAnalysis()

    @model_validator(mode="after")
    def _readers_are_sound(self) -> Self:
        require_distinct(self.readers, "reader")
        if strangers := set(self.qualifications) - set(self.readers):
            raise ValueError(f"{quoted(min(strangers))} has qualifications but is not in readers")
        for new, old in self.replaces.items():
            if new not in self.readers or old not in self.readers[: self.readers.index(new)]:
                raise ValueError(f"{quoted(new)} can only replace a reader who is listed earlier")
        return self

    @property
    def seats(self) -> dict[str, int]:
        seats: dict[str, int] = {}
        for name in self.readers:
            old = self.replaces.get(name)
            seats[name] = seats[old] if old else max(seats.values(), default=-1) + 1
        return seats

    @property
    def n_seats(self) -> int:
        return len(self.readers) - len(self.replaces)
