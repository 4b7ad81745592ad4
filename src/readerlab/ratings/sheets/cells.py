"""What a spreadsheet's cell says: a label, a number or nothing."""

import datetime
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from readerlab.numerics.arrays import BoolArray, IntArray
from readerlab.numerics.codes import combined_codes, one_row_each
from readerlab.ratings.options import Decimal

# Control codes, noncharacters, and the invisible marks that copying from a page leaves behind.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]"
)
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．＋－％", "0123456789.+-%")
_NUMERAL = re.compile(r"([0-9]{1,18}(?:\.[0-9]{1,18})?)")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}([{mark} '’]\d{{3}})+") for mark in ".,"}


def cell_text(cell: object) -> str:
    """The cell as its author saw it: 7.0 is '7', and stray spaces are gone."""
    if isinstance(cell, str):
        if not (cell.isascii() and cell.isprintable()):
            cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
        return " ".join(cell.split())
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return cell_text(str(cell))


def plain_digits(text: str) -> str:
    """East Asian keyboards type digits in a full-width form."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


def distinct_texts(cells: pd.Series | np.ndarray) -> tuple[IntArray, list[str]]:
    """Each cell's place in a list of texts, so that work is done once per distinct cell."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return codes, [plain_digits(cell_text(cell)) for cell in distinct.tolist()]


def is_among(cells: pd.Series, texts: Iterable[str]) -> BoolArray:
    """Which cells hold one of these texts, in any letter case."""
    wanted, (codes, own) = {text.casefold() for text in texts}, distinct_texts(cells)
    return np.array([text.casefold() in wanted for text in own], dtype=bool)[codes]


def with_replaced(cells: pd.Series, replacements: dict[str, str]) -> np.ndarray:
    """The cells' texts, of which some, in any letter case, give way to others."""
    new = {text.casefold(): other for text, other in replacements.items()}
    codes, texts = distinct_texts(cells)
    return np.array([new.get(text.casefold(), text) for text in texts], dtype=object)[codes]


def blank_cells(cells: pd.Series | np.ndarray) -> BoolArray:
    if pd.api.types.is_any_real_numeric_dtype(cells):
        return np.asarray(pd.isna(cells))
    codes, texts = distinct_texts(cells)
    return np.array([not text for text in texts], dtype=bool)[codes]


def blank_rows(cells: pd.DataFrame | np.ndarray) -> BoolArray:
    blank = np.ones(len(cells), dtype=bool)
    for place in range(cells.shape[1]):
        if blank.any():
            column = cells[:, place] if isinstance(cells, np.ndarray) else cells.iloc[:, place]
            blank[blank] = blank_cells(column[blank])
    return blank


def natural_order(label: str) -> tuple[list[str | float], str]:
    """Sort key under which R2 precedes R10, and 0.25 mm precedes 0.5 mm."""
    parts = _NUMERAL.split(label.casefold())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], label


def labels(cells: pd.Series) -> pd.Categorical:
    """Cells as labels in natural order. A blank is missing."""
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "i" and cells.min() >= 0:
        codes = combined_codes([cells.to_numpy()], len(cells))
        names = map(str, cells.to_numpy()[one_row_each(codes)].tolist())
        return pd.Categorical.from_codes(codes, pd.Index(list(names), dtype=object), validate=False)
    codes, texts = distinct_texts(cells)
    levels = sorted(set(texts) - {""}, key=natural_order)
    place = {level: index for index, level in enumerate(levels)}
    recoded = np.array([place.get(text, -1) for text in texts], dtype=np.intp)
    return pd.Categorical.from_codes(recoded[codes], pd.Index(levels, dtype=object))


def number(text: str, decimal: Decimal = "point") -> float:
    """The number written in a cell, or NaN."""
    point, grouping = ".," if decimal == "point" else ",."
    text = plain_digits(text).replace("−", "-")
    whole, mark, fraction = text.removesuffix("%").rstrip().partition(point)
    if _GROUPED[grouping].fullmatch(whole):
        whole = re.sub(r"[^\d+-]", "", whole)
    elif "." in whole:
        return np.nan
    plain = f"{whole}.{fraction}" if mark else whole
    return float(plain) if _NUMBER.fullmatch(plain) else np.nan


def is_number(text: str) -> bool:
    return not (np.isnan(number(text)) and np.isnan(number(text, "comma")))


def holds_numbers(cells: pd.Series) -> bool:
    """Whether most cells that hold anything hold a number, as a typo does not make a label."""
    if pd.api.types.is_any_real_numeric_dtype(cells):
        return True
    texts = [text for cell in cells.head(2000) if (text := cell_text(cell))]
    return 2 * sum(map(is_number, texts)) > len(texts)
