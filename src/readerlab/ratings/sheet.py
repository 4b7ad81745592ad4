"""Find the table in a file as people save it: under a title, among empty rows, on one sheet."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from readerlab.errors import RatingsError
from readerlab.phrases import counted, listed, quoted
from readerlab.ratings import files
from readerlab.ratings.cells import cell_text, distinct_texts
from readerlab.ratings.roles import matching, name_key, role_of
from readerlab.result import Note

_HEADER_SEARCH_ROWS = 100


@dataclass(frozen=True)
class Sheet:
    """Raw cells under their headings, indexed by row number."""

    name: str
    cells: pd.DataFrame
    checksum: str | None = None  # a file's SHA-256; a DataFrame has none
    notes: tuple[Note, ...] = ()
    lesions: "Sheet | None" = None  # the truth for marks, from another file or another sheet
    lists_reads: bool = False  # among marks, a reading with none has a row with no score

    def place(self, *positions: int) -> str:
        """Where the rows at these positions are, to start a message with."""
        rows = list(dict.fromkeys(self.cells.index[list(positions)]))
        return f"{self.name}, {'row' if len(rows) == 1 else 'rows'} {listed(rows)}"

    def column(self, *names: str) -> str | None:
        """The first of these headings that the sheet has, however it is spelt."""
        return next((found for name in names for found in matching(name, self.cells.columns)), None)

    def noting(self, code: str, message: str, caution: bool = False) -> "Sheet":
        return replace(self, notes=(*self.notes, Note(code, message, caution)))

    def keeping(self, rows: np.ndarray) -> "Sheet":
        return self if rows.all() else replace(self, cells=self.cells[rows])


def find_table(
    name: str, grids: dict[str, pd.DataFrame], sheet: str | None, expected: Collection[str]
) -> Sheet:
    """`expected` holds column names from the user's options, which help to find the header."""
    grids = {title: _without_empty_rows(grid) for title, grid in grids.items()}
    grids = {title: grid for title, grid in grids.items() if not grid.empty}
    if not grids:
        raise RatingsError(f"{name} is empty. It needs a header row and one row per reading.")
    title = _choose_sheet(name, grids, sheet, expected)
    grid = grids[title]
    header, _ = _find_header(grid, expected)
    found = Sheet(
        f"{name}, sheet {quoted(title)}" if len(grids) > 1 else name,
        grid.iloc[header + 1 :].set_axis([cell_text(cell) for cell in grid.iloc[header]], axis=1),
    )
    if len(grids) > 1:
        others = listed(quoted(other) for other in grids if other != title)
        found = found.noting("sheet", f"Sheet {quoted(title)} was read, and not {others}.")
    if header:
        found = found.noting(
            "title_rows", f"The header is row {grid.index[header]}; what is above it was skipped."
        )
    return _with_sound_columns(found)


def from_frame(frame: pd.DataFrame, name: str) -> Sheet:
    files.check_size(name, *frame.shape)
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    cells = _without_empty_rows(frame.set_axis([cell_text(c) for c in frame.columns], axis=1))
    return _with_sound_columns(Sheet(name, cells))


def _blank(cells: pd.Series) -> np.ndarray:
    if pd.api.types.is_any_real_numeric_dtype(cells):
        return cells.isna().to_numpy()
    codes, texts = distinct_texts(cells)
    return np.array([not text for text in texts], dtype=bool)[codes]


def _blank_from(grid: pd.DataFrame, first_column: int) -> np.ndarray:
    """Which rows hold nothing from this column on."""
    blank = np.ones(len(grid), dtype=bool)
    for column in range(first_column, grid.shape[1]):
        if blank.any():
            blank[blank] = _blank(grid.iloc[:, column][blank])
    return blank


def _without_empty_rows(grid: pd.DataFrame) -> pd.DataFrame:
    empty = _blank_from(grid, 0)
    return grid[~empty] if empty.any() else grid


def _find_header(grid: pd.DataFrame, expected: Collection[str]) -> tuple[int, int]:
    """The position of the header, and how many names in it are known."""
    keys = {name_key(name) for name in expected}
    rows = [
        {text for cell in row if (text := cell_text(cell))}
        for row in grid.head(_HEADER_SEARCH_ROWS).itertuples(index=False)
    ]
    # Labels such as 'Reader ID 4' are no names, and a title such as 'Reader: A' is too short.
    usual = np.median([len(row) for row in rows])
    known = [
        len(
            {
                role_of(text) or name_key(text)
                for text in row
                if role_of(text) or name_key(text) in keys
            }
        )
        * (2 * len(row) > usual)
        for row in rows
    ]
    if max(known):
        return max(range(len(rows)), key=lambda i: (known[i], len(rows[i]))), max(known)
    return next(index for index, row in enumerate(rows) if len(row) >= usual), 0


def _choose_sheet(
    name: str, grids: dict[str, pd.DataFrame], wanted: str | None, expected: Collection[str]
) -> str:
    titles = list(grids)
    if wanted is not None:
        found = matching(str(wanted), titles)
        if len(found) != 1:
            have = f"Its sheets are {listed(map(quoted, titles))}" if any(titles) else "It is text"
            raise RatingsError(f"{name} has no sheet {quoted(wanted)} with data. {have}.")
        return found[0]
    if len(titles) > 1:
        titles = [
            title for title in titles if _find_header(grids[title], expected)[1] > 1
        ] or titles
    if len(titles) > 1:
        raise RatingsError(
            f"{name} has several sheets that may hold ratings: {listed(map(quoted, titles))}. "
            "Choose one with --sheet, or put all readings on one sheet."
        )
    return titles[0]


def _with_sound_columns(sheet: Sheet) -> Sheet:
    cells = sheet.cells
    if cells.empty:
        raise RatingsError(f"{sheet.name} has no rows under its header.")
    last_named = max((i for i, name in enumerate(cells.columns) if name), default=-1)
    names = {}
    for position, name in enumerate(cells.columns):
        if not name:
            filled = np.flatnonzero(~_blank(cells.iloc[:, position]))
            if not len(filled):
                continue
            # An unquoted decimal comma or label shifts the rest of its row into this column.
            if position == last_named + 1:
                raise RatingsError(
                    f"{sheet.place(filled[0])}: "
                    f"{quoted(cell_text(cells.iat[filled[0], position]))} stands in a column with "
                    "no heading. Give the column a heading, or look for a stray separator in "
                    "that row."
                )
        names[position] = name or f"Unnamed: {position}"
    twice = [name for name, count in Counter(names.values()).items() if count > 1]
    if twice:
        raise RatingsError(
            f"{sheet.name} has more than one column headed {quoted(twice[0])}. Rename or remove "
            "all but one. If the header has two rows, join them into one, as in R1_CT, and use "
            "--wide reader_modality."
        )
    return replace(sheet, cells=cells.iloc[:, list(names)].set_axis(list(names.values()), axis=1))


def without_remarks(sheet: Sheet) -> Sheet:
    """Drop repeats of the header, as pasting files together leaves, and footnotes."""
    cells = sheet.cells
    codes, texts = distinct_texts(cells.iloc[:, 0])
    heading = cells.columns[0].casefold()
    repeated = np.array([text.casefold() == heading for text in texts])[codes]
    for column in cells.columns[1:]:
        rest = cells[column][repeated]
        repeated[repeated] = [cell_text(cell).casefold() == column.casefold() for cell in rest]
    skipped = repeated | (_blank_from(cells, 1) & (cells.shape[1] > 1))
    if not skipped.any():
        return sheet
    return sheet.noting(
        "skipped_rows",
        f"Skipped {counted(skipped.sum(), 'row')} holding only a repeat of the header or a single "
        f"first cell ({sheet.place(*np.flatnonzero(skipped))}).",
    ).keeping(~skipped)
