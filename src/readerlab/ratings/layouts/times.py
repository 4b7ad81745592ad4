"""Reading times, as mm:ss or as a number with its unit in the heading."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from readerlab.numerics.arrays import FloatArray
from readerlab.ratings.evidence import Column, value_of
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.cells import distinct_texts

_UNITS = {"s": 1.0, "sec": 1.0, "second": 1.0, "ms": 0.001, "min": 60.0, "minutes": 60.0}
_CLOCK = {
    "start",
    "started",
    "end",
    "ended",
    "begin",
    "finish",
    "finished",
    "stamp",
    "clock",
    "day",
}
_PARTS = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")


def find_times(columns: Sequence[Column]) -> Column | None:
    """The one column of durations. Unlike times of day, they do not rise from row to row."""
    found = []
    for column in columns:
        if _CLOCK & set(vocabulary.words(column.name)) or vocabulary.is_date(column.name):
            continue
        if column.origin == "column" and column.kind == "time":
            steps = np.diff(seconds_of(column.cells.head(500), column.name))
            found += [column] if np.mean(steps < 0) > 0.2 else []
        elif vocabulary.is_time(column.name) and _unit(column.name) and column.kind == "number":
            found.append(column)
    return found[0] if len(found) == 1 else None


def _unit(heading: str) -> float | None:
    return next((_UNITS[word] for word in vocabulary.words(heading) if word in _UNITS), None)


def seconds_of(cells: pd.Series, heading: str) -> FloatArray:
    """NaN where a cell holds no time."""
    codes, texts = distinct_texts(cells)
    times = [_PARTS.fullmatch(text) for text in texts]
    parts = np.array(
        [[value_of(p or "0") for p in t.groups()] if t else [np.nan] * 3 for t in times]
    )
    # A spreadsheet takes 02:35 for hours and minutes, and stores 02:35:00.
    is_shifted = all(t[1] and not value_of(t[3]) for t in times if t) and np.nansum(parts[:, 0]) > 0
    seconds = parts @ ([60, 1, 0] if is_shifted else [3600, 60, 1])
    plain = np.array([value_of(text) for text in texts]) * (_unit(heading) or 1.0)
    return np.where(np.isnan(seconds), plain, seconds)[codes]
