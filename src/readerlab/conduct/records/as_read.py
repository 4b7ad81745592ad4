"""The settings that readings were made under, which an amendment may since have changed."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from readerlab.conduct.records.transcript import Reading, Transcript
from readerlab.core.phrases import counted, listed, when

Setting = TypeVar("Setting", bound=Hashable)


def counts(
    transcript: Transcript,
    setting: Callable[[Any], Setting],
    readings: Iterable[Reading] | None = None,
) -> Counter[Setting]:
    """Of these readings, or else the analysed ones, by what `setting` finds in each one's plan."""
    by_version = Counter(each.answer["version"] for each in readings or transcript.readings)
    found = Counter[Setting]()
    for number, version in transcript.history.items():
        if by_version[number]:
            found[setting(version.plan)] += by_version[number]
    return found


def phrase(found: Counter[str]) -> str:
    """With numbers only where readings differ."""
    if len(found) == 1:
        return next(iter(found))
    return listed((f"{text} ({counted(n, 'reading')})" for text, n in found.items()), "or", 100)


def change(transcript: Transcript, name: str, setting: Callable[[Any], object]) -> str:
    """For a setting that the paragraph does not spell out."""
    found = counts(transcript, lambda plan: repr(setting(plan)))
    numbers = listed((f"{n:,}" for n in found.values()), most=100)
    return when(
        len(found) > 1, f"The {name} had {len(found)} versions, with {numbers} readings under them."
    )
