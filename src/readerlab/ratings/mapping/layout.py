"""What a layout is. To add one, put a file with one such class in `ratings/layouts`."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache
from typing import TYPE_CHECKING, ClassVar

from readerlab.core.discovery import classes_in
from readerlab.ratings.cutting.table import Table
from readerlab.ratings.sheets.sheet import Sheet

if TYPE_CHECKING:
    from readerlab.ratings.inference.draft import Draft
    from readerlab.ratings.mapping.account import Account
    from readerlab.ratings.mapping.applying import Applying


class Stage(IntEnum):
    """How much of the draft is known when a layout is looked for."""

    CELLS = auto()  # its columns
    SCORES = auto()  # those that are `scored`; after this, a layout must leave the rows alone
    DESIGN = auto()  # the reader and the case
    TRUTH = auto()  # the truth or the right answers
    ROLES = auto()  # every role
    LAST = auto()  # all that could be, even if a doubt cut the work short


@dataclass(frozen=True)
class SheetLayout:
    """Its one field, if it needs any, is its entry in the mapping, and holds plain data.

    Layouts are applied by `rank`, and so are looked for within a `stage`.
    """

    stage: ClassVar[Stage]
    rank: ClassVar[int]
    written_at: ClassVar[int]

    def __init_subclass__(cls, stage: Stage, rank: int, written_at: int = 0) -> None:
        cls.stage, cls.rank, cls.written_at = stage, rank, written_at or rank

    @classmethod
    def recognise(cls, draft: "Draft") -> None:
        """Have the draft `adopt` the layout if it is there, and ask if that is not clear."""

    @classmethod
    def reserves(cls, draft: "Draft") -> list[str]:
        """The columns that an analysis reads by itself, and that get no role."""
        return []

    def apply(self, sheet: Sheet, applying: "Applying") -> Sheet:
        """It guesses nothing."""
        return sheet

    def tell(self, account: "Account") -> None:
        """Add to the account of how the files were read."""

    def names(self) -> Iterable[str]:
        """Of the columns that it needs filled in."""
        return ()

    def parts(self) -> Iterable[str]:
        """The columns that it makes from names or headings."""
        return ()

    def tables(self, matched_by_row: bool = False) -> Iterable[Table]:
        """Those that it reads besides the ratings."""
        return ()


@cache
def sheet_layouts() -> list[type[SheetLayout]]:
    found = classes_in("readerlab.ratings.layouts", SheetLayout, "rank")
    return sorted(found, key=lambda kind: kind.rank)
