"""A label that is written once, on the first of its rows."""

from collections.abc import Sequence

import numpy as np

from readerlab.ratings.evidence import Column
from readerlab.ratings.sheets.cells import blank_cells
from readerlab.ratings.sheets.roles import role_of
from readerlab.ratings.sheets.sheet import Sheet


def find_fill_down(columns: Sequence[Column]) -> tuple[str, ...]:
    """Only where each label is followed by about as many blanks, as no slip would leave them."""
    found = []
    for column in columns:
        if role_of(column.name) in {"reader", "case", "modality"} and column.blank_share > 0.4:
            starts = np.flatnonzero(~blank_cells(column.cells))
            runs = np.diff([*starts, len(column.cells)])
            if (
                len(starts) > 1
                and starts[0] == 0
                and runs.min() > 1
                and runs.max() < 2 * runs.min()
            ):
                found.append(column.name)
    return tuple(found)


def filled_down(sheet: Sheet, names: Sequence[str]) -> Sheet:
    filled = {}
    for name in map(sheet.mapped, names):
        is_written = ~blank_cells(sheet.cells[name])
        above = np.maximum.accumulate(np.arange(len(is_written)) * is_written)
        filled[name] = sheet.cells[name].to_numpy()[above]
    return sheet.having(filled)
