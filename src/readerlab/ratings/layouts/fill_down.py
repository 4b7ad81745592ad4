"""A label that is written once, on the first of its rows."""

from dataclasses import dataclass

import numpy as np

from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.mapping.applying import Applying
from readerlab.ratings.mapping.layout import SheetLayout, Stage
from readerlab.ratings.sheets.cells import blank_cells
from readerlab.ratings.sheets.evidence import Column
from readerlab.ratings.sheets.sheet import Sheet


@dataclass(frozen=True)
class FillDown(SheetLayout, stage=Stage.CELLS, rank=10):
    fill_down: tuple[str, ...]  # columns in which a blank repeats the label above it

    @classmethod
    def recognise(cls, draft: Draft) -> None:
        if found := tuple(column.name for column in draft.columns if _is_written_once(column)):
            draft.adopt(cls(found))

    def apply(self, sheet: Sheet, applying: Applying) -> Sheet:
        filled = {}
        for name in map(sheet.mapped, self.fill_down):
            is_written = ~blank_cells(sheet.cells[name])
            above = np.maximum.accumulate(np.arange(len(is_written)) * is_written)
            filled[name] = sheet.cells[name].to_numpy()[above]
        return sheet.having(filled)


def _is_written_once(column: Column) -> bool:
    """Only where each label is followed by about as many blanks, as no slip would leave them."""
    if column.named_role not in {"reader", "case", "modality"} or column.blank_share <= 0.4:
        return False
    starts = np.flatnonzero(~blank_cells(column.cells))
    runs = np.diff([*starts, len(column.cells)])
    return len(starts) > 1 and starts[0] == 0 and runs.min() > 1 and runs.max() < 2 * runs.min()
