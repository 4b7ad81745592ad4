"""Open a file or a DataFrame as a sheet, whichever program wrote it."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from os import PathLike, fspath

import pandas as pd

from readerlab.errors import RatingsError
from readerlab.ratings import files
from readerlab.ratings.exchange import imrmc, jafroc, lrc
from readerlab.ratings.sheet import Sheet, find_table, from_frame

Source = str | PathLike[str] | pd.DataFrame


def open_sheet(
    source: Source, sheet: str | None, expected: Collection[str], frame_name: str = "The DataFrame"
) -> Sheet:
    if isinstance(source, pd.DataFrame):
        return from_frame(source, frame_name)
    if not isinstance(source, str | PathLike):
        raise RatingsError(
            f"Ratings come from a file's path or a pandas DataFrame, not a {type(source).__name__}."
        )
    name, data = files.read_bytes(fspath(source))
    if files.is_workbook(data):
        grids = files.workbook_grids(name, data)
        found = jafroc.read(name, grids) if sheet is None else None
        found = found or find_table(name, grids, sheet, expected)
    else:
        text = files.decode(name, data)
        found = lrc.read(name, text) if name.casefold().endswith(".lrc") else imrmc.read(name, text)
        found = found or find_table(name, {"": files.text_grid(name, text)}, sheet, expected)
    return replace(found, checksum=hashlib.sha256(data).hexdigest())
