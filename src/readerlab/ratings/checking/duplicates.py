"""Readings that were made, or entered, more than once."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from readerlab.core.errors import RatingsError
from readerlab.core.phrases import counted, listed, quoted
from readerlab.numerics.arrays import IntArray
from readerlab.numerics.codes import combined_codes
from readerlab.ratings.sheets.cells import cell_text, labels
from readerlab.ratings.sheets.roles import is_bookkeeping
from readerlab.ratings.sheets.vocabulary import have_an_order
from readerlab.ratings.table import Ratings

Remedy = Callable[[str], str]  # how a user adds this column to those that identify a reading


def repeat_numbers(ratings: Ratings, keys: Mapping[str, IntArray], option: Remedy) -> IntArray:
    """0 for a first reading, 1 for its first planned repeat, and so on. Refuses duplicates.

    `keys` maps the headings that identify a reading to their codes.
    """
    reading = combined_codes(list(keys.values()), len(ratings))
    if "repeat" not in ratings.roles:
        _refuse_duplicates(ratings, reading, list(keys), option)
        return np.zeros(len(ratings), dtype=np.intp)
    column = ratings.roles["repeat"]
    found = labels(ratings.sheet.cells[column])
    if words := [label for label in found.categories if not have_an_order([label])]:
        raise RatingsError(
            f"{ratings.sheet.name}: column {quoted(column)} has {quoted(words[0])}, and words "
            "have no order. Number the readings 1, 2 and so on."
        )
    repeat = found.codes + 1  # blank comes first
    _refuse_duplicates(ratings, combined_codes([reading, repeat], len(ratings)), list(keys), option)
    return pd.Series(repeat).groupby(reading).rank().to_numpy().astype(np.intp) - 1


def first_readings(ratings: Ratings, keys: Mapping[str, IntArray], option: Remedy) -> Ratings:
    kept = repeat_numbers(ratings, keys, option) == 0
    if kept.all():
        return ratings
    return ratings.keeping(kept).noting(
        "repeats",
        f"Left out: {counted((~kept).sum(), 'repeated reading')}. Of each reading, the scored one "
        f"that comes first by column {quoted(ratings.roles['repeat'])} was used.",
    )


def _refuse_duplicates(
    ratings: Ratings, reading: IntArray, keys: list[str], option: Remedy
) -> None:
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
        added = option(differing[0])
        remedy = (
            f"They differ in {listed(map(quoted, differing))}: if that tells readings apart, "
            f"add {added}. {remedy}"
        )
    more = f" In all, {extra:,} rows repeat an earlier one." if extra > 1 else ""
    raise RatingsError(
        f"{ratings.sheet.place(first, second)}: duplicate reading of "
        f"{listed(f'{name} {one[name]}' for name in keys)}.{more} {remedy}"
    )
