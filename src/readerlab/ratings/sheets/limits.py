"""How much is read. Each limit lies well above real use, and is refused before the work."""

from readerlab.core.errors import RatingsError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_BYTES = 1_000_000_000
MAX_TABLES = 5_000  # files and sheets
MAX_ENTRIES = 50_000  # of any kind, as images may lie beside the ratings
MAX_DEPTH = 8


def check_size(name: str, rows: int, columns: int) -> None:
    refuse_past(name, rows, MAX_ROWS, "rows")
    refuse_past(name, columns, MAX_COLUMNS, "columns")
    refuse_past(name, rows * columns, MAX_CELLS, "cells")


def refuse_past(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise RatingsError(
            f"{name} has {size:,} {unit}, and the limit is {limit:,}. "
            "Remove what the analysis does not need, or split the study."
        )
