"""From a file's bytes to grids of cells. Nothing here knows what the cells mean."""

import csv
import io
import re
import zipfile
from importlib.resources import files
from pathlib import Path

import pandas as pd

from readerlab.errors import RatingsError
from readerlab.phrases import listed
from readerlab.ratings.cells import cell_text

MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_BYTES = 1_000_000_000

EXAMPLES = {
    "example:roc": "simulated_roc.csv",
    "example:grading": "simulated_grading.csv",
    "example:staircase": "simulated_staircase.csv",
    "example:display": "simulated_display.csv",
}

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAVED_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252",
                    "cp1250", "cp1251", "cp932", "gb18030", "cp949")  # fmt: skip
_SAMPLE_LINES = 200


def read_bytes(source: str | Path) -> tuple[str, bytes]:
    """The name to show for a file or a bundled example, and its content."""
    if source in EXAMPLES:
        name = EXAMPLES[str(source)]
        return name, (files("readerlab") / "examples" / name).read_bytes()
    path = Path(source).expanduser()
    name = cell_text(path.name)
    try:
        _refuse_past(name, path.stat().st_size, MAX_BYTES, "bytes")
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)  # a pipe reports no size
    except OSError as error:
        raise RatingsError(
            f"Cannot open {cell_text(str(source))}: {error.strerror}. Give the path of a ratings "
            f"file, or try {listed(EXAMPLES, 'or')}."
        ) from error
    _refuse_past(name, len(data), MAX_BYTES, "bytes")
    return name, data


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOK_SIGNATURES)


def check_size(name: str, rows: int, columns: int) -> None:
    _refuse_past(name, rows, MAX_ROWS, "rows")
    _refuse_past(name, columns, MAX_COLUMNS, "columns")
    _refuse_past(name, rows * columns, MAX_CELLS, "cells")


def _refuse_past(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise RatingsError(
            f"{name} has {size:,} {unit}, and the limit is {limit:,}. "
            "Remove what the analysis does not need, or split the study."
        )


def decode(name: str, data: bytes) -> str:
    import chardet

    check_size(name, max(data.count(b"\n"), data.count(b"\r")) - 1, 1)
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_SAVED_ENCODINGS)
    text = data.decode(found["encoding"] or "utf-8", errors="replace")
    if "\0" in text or found["encoding"] is None:
        raise RatingsError(
            f"{name} is neither text nor a workbook. Save the ratings as CSV (UTF-8) or xlsx."
        )
    return text


def _delimiter(sample: str) -> str:
    present = [mark for mark in ",;\t|" if mark in sample] or [","]
    if len(present) == 1:  # there is nothing to choose, and the sniffer is slow to load
        return present[0]
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=present)
    return (dialect and dialect.delimiter) or ","


def text_grid(name: str, text: str) -> pd.DataFrame:
    try:
        sample = text[:1_000_000].splitlines(keepends=True)[:_SAMPLE_LINES]
        delimiter = _delimiter("".join(sample)[:20_000])
        width = max(map(len, csv.reader(sample, delimiter=delimiter)), default=0)
        check_size(name, max(text.count("\n"), text.count("\r")) - 1, width)
        if not text.strip():
            return pd.DataFrame()
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=delimiter,
            header=None,
            names=range(width + 1),  # room for a stray separator at the end of a late row
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (ValueError, csv.Error) as error:
        raise RatingsError(
            f"{name} cannot be read as a table: {cell_text(str(error))}. Look for a stray "
            "quotation mark or separator, or save the file again as CSV or xlsx."
        ) from error
    grid = _numbered(grid)
    if len(grid) < text.count("\n"):
        _refuse_swallowed_rows(name, grid, delimiter)
    return grid


def _refuse_swallowed_rows(name: str, grid: pd.DataFrame, delimiter: str) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    whole_row = rf"\n(?:[^\n]*?{re.escape(delimiter)}){{{max(grid.shape[1] - 2, 2)}}}"
    for column in grid:
        if (swallows := grid[column].str.contains(whole_row, na=False)).any():
            raise RatingsError(
                f"{name}, row {swallows.idxmax()}: a quotation mark opens a cell that takes in "
                "the rows after it. Remove the stray quotation mark."
            )


def workbook_grids(name: str, data: bytes) -> dict[str, pd.DataFrame]:
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

    grids = {}
    try:
        if data.startswith(b"PK"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            _refuse_past(name, unpacked, MAX_BYTES, "bytes when unpacked")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for title in workbook.sheet_names:
            try:
                sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
                merged = sheet.merged_cell_ranges
            except MergedCellsNotSupported:
                sheet, merged = workbook.get_sheet_by_name(title, load_merged_cells=False), []
            check_size(name, sheet.total_height, sheet.total_width)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            grid = pd.DataFrame(rows, dtype=object).map(_error_as_text)
            # A label merged down several rows belongs to each of them.
            for (top, left), (bottom, _) in merged:
                if top < len(grid) and left < grid.shape[1]:
                    grid.iloc[top : bottom + 1, left] = rows[top][left]  # type: ignore[assignment]
            grids[cell_text(title)] = _numbered(grid)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise RatingsError(
            f"{name} cannot be read as a workbook: {cell_text(str(error))}. "
            "Open it in a spreadsheet program and save it again as xlsx or CSV, with no password."
        ) from error
    return grids


def _error_as_text(cell: object) -> object:
    """A failed formula reads as its '#DIV/0!', as in a CSV export, and not as a blank."""
    return getattr(cell, "value", cell)


def _numbered(grid: pd.DataFrame) -> pd.DataFrame:
    """Indexed by the row numbers that a spreadsheet program shows."""
    return grid.set_axis(grid.index + 1)
