"""What the files do not settle, and the options that would."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from readerlab.core.errors import RatingsError
from readerlab.core.mentions import Wording, in_python, mention_command, mention_values, worded


@dataclass(frozen=True)
class Choice:
    meaning: str
    options: Mapping[str, str] = field(default_factory=dict)
    command: str = ""  # another one to run instead

    @property
    def message(self) -> str:
        if self.command:
            return (
                f"{self.meaning}:  {mention_command(self.command, example='...', **self.options)}"
            )
        return self.meaning + (f":  {mention_values(**self.options)}" if self.options else ".")

    def __str__(self) -> str:
        return worded(self.message, in_python)


@dataclass(frozen=True)
class Doubt:
    code: str
    question: str
    candidates: tuple[str, ...] = ()  # each with a few of its values
    choices: tuple[Choice, ...] = ()

    @property
    def message(self) -> str:
        shown = [f"     {each}" for each in self.candidates]
        return "\n".join([self.question, *shown, *(f"   - {c.message}" for c in self.choices)])

    def worded(self, wording: Wording) -> Self:
        choices = tuple(replace(c, meaning=worded(c.meaning, wording)) for c in self.choices)
        return replace(self, question=worded(self.question, wording), choices=choices)

    def __str__(self) -> str:
        return worded(self.message, in_python)


class UnclearError(RatingsError):
    """Holds every doubt, and the `mapping` as far as it is known."""

    def __init__(
        self, name: str, doubts: Sequence[Doubt], mapping: dict[str, Any] | None = None
    ) -> None:
        self.name, self.unworded, self.mapping = name, tuple(doubts), mapping
        said = (
            doubts[0].message + "\nNothing was done. Run the command again with the right choice."
        )
        if len(doubts) > 1:
            said = (
                f"{len(doubts)} things are not clear, so nothing was done. Run the command again "
                "with the right choice for each."
            ) + "".join(f"\n\n{place}. {each.message}" for place, each in enumerate(doubts, 1))
        super().__init__(f"{name}: {said}")

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return tuple(doubt.worded(in_python) for doubt in self.unworded)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.unworded, self.mapping)


def as_list(names: Iterable[str]) -> str:
    """As an option's value. Names are matched without their punctuation, so a comma can go."""
    return ",".join(name.replace(",", "") for name in names)


def ignoring(names: Iterable[str], meaning: str = "It is not needed") -> Choice:
    return Choice(meaning, {"ignore": as_list(names)})
