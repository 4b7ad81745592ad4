"""Codes in place of the labels that may identify a patient, as reports leave the hospital."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

import pandas as pd

from readerlab.conduct.images.mapping import SHORTEST_ID
from readerlab.conduct.plans import changes
from readerlab.conduct.plans.versions import Version
from readerlab.conduct.records.transcript import Reading, Record, Transcript
from readerlab.conduct.store.trail import Entry, Event
from readerlab.ratings.sheets.cells import natural_order, plain_digits

CASE = "case"
Key = dict[str, dict[str, str]]  # by column, each label's code
_Place = tuple[int, ...]


def key_of(transcript: Transcript) -> Key:
    """It is empty if no label needs a code."""
    labels = transcript.plan.identifying(transcript)
    key = {name: _codes("C" if name == CASE else "P", own) for name, own in labels.items()}
    return {column: codes for column, codes in key.items() if codes}


def key_table(key: Key) -> pd.DataFrame:
    rows = [(column, code, label) for column in key for label, code in key[column].items()]
    return pd.DataFrame(rows, columns=["column", "code", "label"])


def _codes(letter: str, by_version: Iterable[Iterable[str]]) -> dict[str, str]:
    """Codes sort as their labels do, or a bootstrap would draw other cases.

    A label keeps its code for good, so one that comes later between C004 and C005 is C004-1.
    """
    places: dict[str, _Place] = {}
    spellings: dict[str, str] = {}
    for labels in by_version:
        spellings |= {label: plain_digits(label).casefold() for label in labels}
        places |= dict(_new_places(sorted(set(spellings.values()), key=natural_order), places))
    codes = {
        label: "-".join([f"{letter}{places[same][0]:03}", *map(str, places[same][1:])])
        for label, same in spellings.items()
    }
    return dict(sorted(codes.items(), key=lambda pair: natural_order(pair[1])))


def _new_places(ordered: list[str], places: dict[str, _Place]) -> Iterator[tuple[str, _Place]]:
    runs = [list(run) for _, run in groupby(ordered, key=places.__contains__)]
    for index, run in enumerate(runs):
        if run[0] in places:
            continue
        low = places[runs[index - 1][-1]] if index else (0,)
        if index == len(runs) - 1:
            yield from ((label, (n,)) for n, label in enumerate(run, low[0] + 1))
            continue
        high = places[runs[index + 1][0]]
        zeros = (0,) * (len(high) - len(low)) if high[: len(low)] == low else ()
        yield from ((label, (*low, *zeros, n)) for n, label in enumerate(run, 1))


def coded(transcript: Transcript, key: Key) -> Transcript:
    if not key:
        return transcript
    coder = Coder(key)
    history = {number: coder.version(each) for number, each in transcript.history.items()}
    return replace(
        transcript,
        history=history,
        presentations=[coder.shown(row) for row in transcript.presentations],
        answers=[Reading(coder.shown(each.shown), each.answer) for each in transcript.answers],
        trail=transcript.trail[-1:],  # a report needs only its last hash
        events={
            event: [coder.entry(event, each, history) for each in entries]
            for event, entries in transcript.events.items()
        },
    )


def _in_text(key: Key) -> Callable[[str], str]:
    """For what the organiser wrote, such as the reason for a withdrawal."""
    codes = {label.casefold(): code for own in key.values() for label, code in own.items()}
    labels = sorted((each for each in codes if len(each) >= SHORTEST_ID), key=len, reverse=True)
    pattern = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, labels))})(?![^\W_])", re.I)
    return lambda text: pattern.sub(lambda found: codes.get(found[0].casefold(), found[0]), text)


class Coder:
    def __init__(self, key: Key) -> None:
        self.key, self.text = key, _in_text(key)

    def case(self, label: str) -> str:
        return self.key.get(CASE, {}).get(label, label)

    def columns(self, row: Mapping[str, str]) -> dict[str, str]:
        return {name: self.key.get(name, {}).get(value, value) for name, value in row.items()}

    def shown(self, row: Record) -> Record:
        return {**row, "case": self.case(row["case"])}

    def version(self, version: Version) -> Version:
        dealing = replace(version.dealing, cases=list(map(self.case, version.dealing.cases)))
        return Version(version.number, version.plan.coded(self), "", dealing)

    def entry(self, event: Event, entry: Entry, history: Mapping[int, Version]) -> Entry:
        detail: dict[str, Any] = dict(entry.detail)
        if "reason" in detail:
            detail["reason"] = self.text(detail["reason"])
        if event == Event.DISCARDED:
            detail["cases"] = list(map(self.case, detail["cases"]))
        if event == Event.AMENDED:  # told anew, as a label of 7 cannot be found in a sentence
            old, new = (history.get(detail["version"] - back) for back in (1, 0))
            found = changes.differences(old.plan, new.plan) if old and new else ["the plan"]
            detail["changes"] = list(map(self.text, found))
        return entry._replace(detail=detail)
