"""Readings that were made, or entered, more than once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from readerlab.errors import RatingsError
from readerlab.numerics.arrays import IntArray
from readerlab.phrases import counted, listed, quoted
from readerlab.ratings.cells import cell_text, labels
from readerlab.ratings.roles import is_bookkeeping
from readerlab.ratings.table import Ratings


def combined_codes(columns: Sequence[IntArray], length: int) -> IntArray:
    """One code per distinct combination, numbered from 0 in the order of the columns' codes."""
    combined = np.zeros(length, dtype=np.intp)
    for codes in columns:
        combined = combined * (int(codes.max()) + 1) + codes
        if combined.max() >= 2**31:
            combined = pd.factorize(combined, sort=True)[0]
    if combined.max() > 4 * length:
        return pd.factorize(combined, sort=True)[0]
    return (np.cumsum(np.bincount(combined) > 0) - 1)[combined]


def one_row_each(codes: IntArray) -> IntArray:
    """For each of the codes from `combined_codes`, a row that has it."""
    rows = np.zeros(codes.max() + 1, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return rows


def first_readings(ratings: Ratings, keys: dict[str, IntArray], option: str) -> Ratings:
    """Keep the first of planned repeats, and refuse any other reading that is there twice.

    `keys` maps the headings that identify a reading to their codes. `option` is how a user adds
    a column to them, with `{}` for its name.
    """
    reading = combined_codes(list(keys.values()), len(ratings))
    if "repeat" not in ratings.roles:
        _refuse_duplicates(ratings, reading, list(keys), option)
        return ratings
    repeat = labels(ratings.sheet.cells[ratings.roles["repeat"]]).codes + 1  # blank comes first
    _refuse_duplicates(ratings, combined_codes([reading, repeat], len(ratings)), list(keys), option)
    kept = repeat == pd.Series(repeat).groupby(reading).transform("min").to_numpy()
    if not kept.all():
        ratings = ratings.keeping(kept).noting(
            "repeats",
            f"Left out: {counted((~kept).sum(), 'repeated reading')}. Of each reading, the one "
            f"that comes first by column {quoted(ratings.roles['repeat'])} was used.",
        )
    return ratings


def _refuse_duplicates(ratings: Ratings, reading: IntArray, keys: list[str], option: str) -> None:
    extra = len(reading) - reading.max() - 1
    if not extra:
        return
    second = int(pd.Series(reading).duplicated().to_numpy().argmax())
    first = int(np.argmax(reading == reading[second]))
    one, two = (ratings.sheet.cells.iloc[row].map(cell_text) for row in (first, second))
    differing = [
        name
        for name in ratings.sheet.cells.columns
        if one[name] != two[name] and name != ratings.roles["score"] and not is_bookkeeping(name)
    ]
    remedy = "If these are planned repeats, number them in a 'repeat' column; otherwise remove one."
    if differing:
        remedy = (
            f"They differ in {listed(map(quoted, differing))}: if that is an imaging condition, "
            f"add {option.format(differing[0])}. {remedy}"
        )
    more = f" In all, {extra:,} rows repeat an earlier one." if extra > 1 else ""
    raise RatingsError(
        f"{ratings.sheet.place(first, second)}: duplicate reading of "
        f"{listed(f'{name} {one[name]}' for name in keys)}.{more} {remedy}"
    )
