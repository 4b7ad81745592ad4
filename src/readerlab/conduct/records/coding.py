"""A study's contents with codes in place of labels, so that no report can quote one."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from readerlab.conduct.images.mapping import SHORTEST_ID
from readerlab.conduct.plans import changes
from readerlab.conduct.plans.versions import Version
from readerlab.conduct.records.codes import CASE, Key
from readerlab.conduct.records.transcript import Reading, Record, Transcript
from readerlab.conduct.store.trail import Entry, Event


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
