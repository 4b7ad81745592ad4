"""Tables as CSV that a spreadsheet opens without running anything in them."""

import re

import pandas as pd

_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|[\t\r\n]")
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d+)?")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """With the byte-order mark that Excel needs to read UTF-8."""
    safe = table.astype(object).map(_as_text).rename(columns=_as_text)
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _as_text(cell: object) -> str:
    if cell is None or cell != cell:
        return ""
    is_risky = isinstance(cell, str) and _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_risky else str(cell)


def unescaped(text: str) -> str:
    """A cell as it was before `csv_bytes` wrote it."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text
