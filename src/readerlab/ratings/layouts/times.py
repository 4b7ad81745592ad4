"""Reading times, as mm:ss or as a number with its unit in the heading."""

import re

import numpy as np
import pandas as pd

from readerlab.numerics.arrays import FloatArray
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.mapping.layout import SheetLayout, Stage
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.cells import distinct_texts
from readerlab.ratings.sheets.evidence import Column, value_of

_UNITS = {"s": 1.0, "sec": 1.0, "second": 1.0, "ms": 0.001, "min": 60.0, "minutes": 60.0}
_PARTS = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")


class ReadingTimes(SheetLayout, stage=Stage.ROLES, rank=90):
    @classmethod
    def recognise(cls, draft: Draft) -> None:
        if len(found := list(filter(_holds_durations, draft.design.free))) == 1:
            draft.design.give("seconds", *found)


def _holds_durations(column: Column) -> bool:
    """Unlike times of day, they do not rise from row to row."""
    name = column.name
    if vocabulary.is_time_of_day(name) or vocabulary.is_date(name):
        return False
    if column.origin == "column" and column.kind == "time":
        return bool(np.mean(np.diff(seconds_of(column.cells.head(500), name)) < 0) > 0.2)
    return vocabulary.is_time(name) and bool(_unit(name)) and column.kind == "number"


def _unit(heading: str) -> float | None:
    return next((_UNITS[word] for word in vocabulary.words(heading) if word in _UNITS), None)


def seconds_of(cells: pd.Series, heading: str) -> FloatArray:
    """NaN where a cell holds no time."""
    codes, texts = distinct_texts(cells)
    times = [_PARTS.fullmatch(text) for text in texts]
    values = [[value_of(p or "0") for p in t.groups()] if t else [np.nan] * 3 for t in times]
    parts = np.array(values)
    # A spreadsheet takes 02:35 for hours and minutes, and stores 02:35:00.
    is_shifted = all(t[1] and not value_of(t[3]) for t in times if t) and np.nansum(parts[:, 0]) > 0
    seconds = parts @ ([60, 1, 0] if is_shifted else [3600, 60, 1])
    plain = np.array([value_of(text) for text in texts]) * (_unit(heading) or 1.0)
    return np.where(np.isnan(seconds), plain, seconds)[codes]
