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
_MOST_SUMMARIES = 5_000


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
        usual = _usual_shapes(body, first)
        is_alone = blank_rows(body[:, first + 1 :])
        if is_alone.mean() < 0.5:
            for at in np.flatnonzero(is_alone):
                is_stray[at] |= shape(texts[codes[at]]) not in usual
        is_stray |= _summaries(body, first) if len(body) > 3 else False
    rows = grid.rows[start:][is_stray].tolist()
    return {str(row): _first_cell(cells) for row, cells in zip(rows, body[is_stray], strict=True)}


def _summaries(body: np.ndarray, first: int) -> BoolArray:
    """Their word mostly stands in the `first` column, and else in that of the cases."""
    found = np.zeros(len(body), dtype=bool)
    foot = [[cell_text(cell).casefold() for cell in row] for row in body[-_LONGEST_FOOT:].tolist()]
    worded = [at for at, own in enumerate(zip(*foot, strict=True)) if not _SUMS.isdisjoint(own)]
    for column in dict.fromkeys([first, *worded]):
        codes, texts = distinct_texts(body[:, column])
        counts = np.bincount(codes)
        # A condition may be called Mean, and then has as many rows as the others.
        is_label = (counts > 1) & (counts >= 0.5 * counts.max()) & (len(counts) <= 6)
        is_sum = np.array([_says(text, _SUMS) for text in texts]) & ~is_label
        rows = np.flatnonzero(is_sum[codes])[:_MOST_SUMMARIES].tolist()
        shown = [at for at in rows if _lacks_a_label(body, at) or _has_fractions(body, at)]
        found[shown] = True
        if column != first and not shown:
            continue
        usual = _usual_shapes(body, column)
        for at in range(len(body) - 1, max(len(body) - _LONGEST_FOOT, 1), -1):
            code, text = codes[at], texts[codes[at]]
            if text and not is_sum[code] and (is_label[code] or shape(text) in usual):
                break
            if is_sum[code] or (_says(text, _SPREADS) and _has_fractions(body, at)):
                found[at:] = True  # with the likes of kappa and p below it
    return found


def _says(text: str, known: set[str]) -> bool:
    return len(text) < 40 and not text[-1:].isdigit() and not known.isdisjoint(words(text))


def _usual_shapes(body: np.ndarray, column: int) -> set[str]:
    counts = Counter(shape(cell_text(cell)) for cell in body[:60, column])
    return {each for each, count in counts.items() if count > 2}


def _lacks_a_label(body: np.ndarray, at: int) -> bool:
    """Where the other rows have a text."""
    *first, own = ([cell_text(cell) for cell in body[row]] for row in (0, 1, 2, at))
    columns = zip(own, *first, strict=True)
    return any(not text and {*map(kind_of, above)} == {"text"} for text, *above in columns)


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
