"""Columns of labels, checked for the slips that would split one label into two."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from readerlab.core.errors import RatingsError
from readerlab.core.phrases import quoted
from readerlab.ratings.sheets import cells
from readerlab.ratings.sheets.csv_text import unescaped
from readerlab.ratings.sheets.sheet import Sheet


def checked_labels(sheet: Sheet, column: str) -> pd.Categorical:
    found = cells.labels(sheet.cells[column])
    if any(label.startswith("'") for label in found.categories.tolist()):  # as we write '+AI'
        found = cells.labels(pd.Series(found).map(unescaped, na_action="ignore").astype(object))
    blank = np.flatnonzero(found.codes < 0)
    if len(blank):
        raise RatingsError(
            f"{sheet.place(*blank)}: there is a score but column {quoted(column)} is blank. "
            "Fill it in on every row, or remove the row if it is not a reading."
        )
    folded = [unicodedata.normalize("NFKC", x).casefold() for x in found.categories.tolist()]
    if twins := first_twins([level.rstrip(".,;") for level in folded]):
        is_case = folded[twins[0]] == folded[twins[1]]
        first, second = (quoted(found.categories[twin]) for twin in twins)
        raise RatingsError(
            f"{sheet.place(*(int(np.argmax(found.codes == twin)) for twin in twins))}: in column "
            f"{quoted(column)}, {first} and {second} differ only in "
            f"{'letter case' if is_case else 'punctuation'}. Spell them alike if they are one "
            "label; otherwise rename one."
        )
    return found


def first_twins(keys: Sequence[str]) -> list[int]:
    seen: dict[str, int] = {}
    for index, key in enumerate(keys):
        if seen.setdefault(key, index) != index:
            return [seen[key], index]
    return []
