"""Rows that hold no readings: a repeated header, a footnote, and the Mean and SD at the foot."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from readerlab.errors import RatingsError
from readerlab.numerics.arrays import BoolArray
from readerlab.phrases import quoted
from readerlab.ratings.cells import blank_rows, cell_text, distinct_texts
from readerlab.ratings.evidence import kind_of, value_of
from readerlab.ratings.layouts.headings import shape
from readerlab.ratings.sources.grids import Grid
from readerlab.ratings.vocabulary import words

_SUMS = {"mean", "average", "avg", "median", "total", "sum", "subtotal", "mittelwert", "summe"}
_SUMS |= {"moyenne", "media", "medel", "gemiddelde", "promedio", "平均", "合计", "合計"}
# These may also be a reader's name or initials.
_SPREADS = {"sd", "std", "stdev", "se", "sem", "min", "max", "iqr", "deviation", "variance"}
_LONGEST_FOOT = 30


def find_stray_rows(grid: Grid, header: Sequence[int], may_lack_cells: bool) -> dict[str, str]:
    """Each one's number and first cell. In a list that `may_lack_cells`, one cell makes a row."""
    start = int(np.searchsorted(grid.rows, max(header, default=0), side="right"))
    body = grid.cells[start:]
    if not len(body):
        return {}
    first = next(at for at, column in enumerate(body[:50].T) if any(map(cell_text, column)))
    codes, texts = distinct_texts(body[:, first])
    is_stray = np.zeros(len(body), dtype=bool)
    for heading in grid.cells[np.isin(grid.rows[:start], header).nonzero()[0]]:
        wanted = [cell_text(cell).casefold() for cell in heading]
        for at in np.flatnonzero(np.array([t.casefold() == wanted[first] for t in texts])[codes]):
            is_stray[at] |= [cell_text(cell).casefold() for cell in body[at]] == wanted
    if not may_lack_cells:
        usual = {
            s for s, n in Counter(shape(cell_text(c)) for c in body[:60, first]).items() if n > 2
        }
        is_alone = blank_rows(body[:, first + 1 :])
        if is_alone.mean() < 0.5:
            for at in np.flatnonzero(is_alone):
                is_stray[at] |= shape(texts[codes[at]]) not in usual
        is_stray |= _summaries(body, codes, texts, usual, first)
    rows = grid.rows[start:][is_stray].tolist()
    return {str(row): _first_cell(cells) for row, cells in zip(rows, body[is_stray], strict=True)}


def _summaries(
    body: np.ndarray, codes: np.ndarray, texts: list[str], usual: set[str], first: int
) -> BoolArray:
    found, counts = np.zeros(len(body), dtype=bool), np.bincount(codes)
    # A condition may be called Mean, and then has as many rows as the others.
    is_label = (counts > 1) & (counts >= 0.5 * counts.max()) & (len(counts) <= 6)
    for at in range(len(body) - 1, max(len(body) - _LONGEST_FOOT, 1), -1):
        text = _first_cell(body[at])
        own = set(words(text)) if len(text) < 40 else set()
        is_known = texts[codes[at]] and (
            is_label[codes[at]] or (shape(text) in usual and not own & _SUMS)
        )
        if (is_known and kind_of(text) != "number") or (is_known and texts[codes[at]].isdecimal()):
            break
        if own & _SUMS or (own & _SPREADS and _has_fractions(body, at)):
            found[at:] = True
    # Elsewhere, a summary shows itself by leaving a label blank or by its fractions.
    is_sum = (
        np.array([not t[-1:].isdigit() and bool(_SUMS & set(words(t))) for t in texts]) & ~is_label
    )
    for at in np.flatnonzero(is_sum[codes] & ~found)[:5_000]:
        is_filled = (body[:20, first + 1 :] != "").mean(axis=0) > 0.8
        lacks_label = (is_filled & (body[at, first + 1 :] == "")).any()
        found[at] = lacks_label or _has_fractions(body, at)
    return found


def _has_fractions(body: np.ndarray, at: int) -> bool:
    """In a column of whole numbers."""
    values = np.array([[value_of(cell_text(c)) for c in body[row]] for row in (0, 1, 2, at)]) % 1
    return bool(((values[:3] == 0).all(axis=0) & (values[3] > 0)).any())


def _first_cell(row: np.ndarray) -> str:
    return next(filter(None, map(cell_text, row)), "")


def rows_to_read(grid: Grid, header: Sequence[int], skip: dict[str, str]) -> BoolArray:
    is_read = grid.rows > max(header, default=0)
    for row, text in skip.items():
        at = int(np.searchsorted(grid.rows, float(row)))
        if at == len(grid.rows) or str(grid.rows[at]) != row or _first_cell(grid.cells[at]) != text:
            raise RatingsError(
                f"{grid.name}: the mapping skips row {row}, which should start with {quoted(text)} "
                "and does not. The file has changed: correct the mapping, or save a new one."
            )
        is_read[at] = False
    return is_read
