"""What the files do not settle, and the options that would."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from readerlab.errors import RatingsError
from readerlab.options import flag
from readerlab.phrases import typed


@dataclass(frozen=True)
class Choice:
    meaning: str
    options: Mapping[str, str]
    command: str = ""  # another one to run instead

    def __str__(self) -> str:
        typing = [f"readerlab {self.command} ..."] if self.command else []
        for option, value in self.options.items():
            typing.append(f"{flag(option)}{'=' if value[:1] == '-' else ' '}{typed(value)}")
        return f"{self.meaning}:  {' '.join(typing)}" if typing else f"{self.meaning}."


@dataclass(frozen=True)
class Doubt:
    code: str
    question: str
    candidates: tuple[str, ...] = ()  # each with a few of its values
    choices: tuple[Choice, ...] = ()

    def __str__(self) -> str:
        shown = [f"     {each}" for each in self.candidates]
        return "\n".join([self.question, *shown, *(f"   - {each}" for each in self.choices)])


class UnclearError(RatingsError):
    """Holds every doubt, and the `mapping` as far as it is known."""

    def __init__(
        self, name: str, doubts: Sequence[Doubt], mapping: dict[str, Any] | None = None
    ) -> None:
        self.name, self.doubts, self.mapping = name, tuple(doubts), mapping
        said = f"{doubts[0]}\nNothing was done. Run the command again with the right choice."
        if len(doubts) > 1:
            said = (
                f"{len(doubts)} things are not clear, so nothing was done. Run the command again "
                "with the right choice for each."
            ) + "".join(f"\n\n{place}. {doubt}" for place, doubt in enumerate(doubts, 1))
        super().__init__(f"{name}: {said}")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.doubts, self.mapping)


def as_list(names: Iterable[str]) -> str:
    """As an option's value. Names are matched without their punctuation, so a comma can go."""
    return ",".join(name.replace(",", "") for name in names)


def ignoring(names: Iterable[str], meaning: str = "It is not needed") -> Choice:
    return Choice(meaning, {"ignore": as_list(names)})
