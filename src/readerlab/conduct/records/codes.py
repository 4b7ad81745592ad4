"""Codes for the labels that may identify a patient, as reports leave the hospital."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import pandas as pd

from readerlab.conduct.records.transcript import Transcript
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
