"""Rows that hold no readings: a repeated header, a footnote, and the Mean and SD at the foot."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from readerlab.core.errors import RatingsError
from readerlab.core.phrases import quoted
from readerlab.numerics.arrays import BoolArray
from readerlab.ratings.cutting.headings import shape
from readerlab.ratings.sheets.cells import blank_rows, cell_text, distinct_texts
from readerlab.ratings.sheets.evidence import kind_of, value_of
from readerlab.ratings.sheets.vocabulary import words
from readerlab.ratings.sources.grids import Grid

_SUMS = {"mean", "average", "avg", "median", "total", "sum", "subtotal", "mittelwert", "summe"}
_SUMS |= {"moyenne", "media", "mediana", "moda", "mediane", "medel", "gemiddelde", "promedio"}
_SUMS |= {"平均", "合计", "合計"}
# These may also be a reader's name or initials.
_SPREADS = {"sd", "std", "stdev", "se", "sem", "min", "max", "iqr", "deviation", "variance"}
_BESIDE = {"score", "rating", "grade", "value", "reader"}
_BESIDE |= {"all", "of", "grand", "overall", "standard"}
_LONGEST_FOOT = 30
_SAMPLE = 100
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
        is_alone = blank_rows(body[:, first + 1 :])
        usual = _usual_shapes(body[np.flatnonzero(~is_alone)[:_SAMPLE]], first)
        if is_alone.mean() < 0.5:
            for at in np.flatnonzero(is_alone):
                is_stray[at] |= shape(texts[codes[at]]) not in usual
        is_stray |= _summaries(body, first) if len(body) > 3 else False
    rows = grid.rows[start:][is_stray].tolist()
    return {str(row): _first_cell(cells) for row, cells in zip(rows, body[is_stray], strict=True)}


def _summaries(body: np.ndarray, first: int) -> BoolArray:
    """Their word mostly stands in the `first` column, and else in that of the cases.

    A reader, a condition or a grade may be called Mean too, so the row must be unlike a reading.
    """
    found = np.zeros(len(body), dtype=bool)
    foot = [[cell_text(cell).casefold() for cell in row] for row in body[-_LONGEST_FOOT:].tolist()]
    worded = [at for at, own in enumerate(zip(*foot, strict=True)) if not _SUMS.isdisjoint(own)]
    for column in dict.fromkeys([first, *worded]):
        codes, texts = distinct_texts(body[:, column])
        is_sum = np.array([_says(text, _SUMS) for text in texts])[codes]
        is_spread = np.array([_says(text, _SPREADS) for text in texts])[codes]
        if not (is_sum | is_spread).any():
            continue
        is_reading = ~is_sum & ~is_spread
        if is_sum[3:].any():  # what follows the last may be further statistics
            is_reading[np.flatnonzero(is_sum)[-1] :] = False
        is_unlike = _unlike_readings(body[is_reading][:_SAMPLE])
        rows = np.flatnonzero(is_sum | is_spread)[:_MOST_SUMMARIES].tolist()
        shown = {at for at in rows if is_unlike(body[at])}
        found[[at for at in shown if is_sum[at]]] = True
        is_single, usual = np.bincount(codes) == 1, _usual_shapes(body, column)
        # A last group of cases may be named in a way of its own. Quartiles are three.
        usual |= _usual_shapes(body[-_LONGEST_FOOT:], column, fewest=4)
        for at in range(len(body) - 1, max(len(body) - _LONGEST_FOOT, 1), -1):
            text = texts[codes[at]]
            if at in shown or (is_sum[at] and column == first and is_single[codes[at]]):
                found[at:] = True  # with the likes of kappa and p below it
            elif shape(text) in usual and (text or column != first):
                break
            elif text and not (is_sum[at] or is_spread[at] or is_unlike(body[at])):
                # Kappa or Q1 stands once, unlike a reader, and out of line with numbered cases.
                is_statistic = usual and is_single[codes[at]]
                if not is_statistic and not blank_rows(body[at : at + 1, first + 1 :])[0]:
                    break
    return found


def _says(text: str, known: set[str]) -> bool:
    """'Mean score' says mean, and 'Mean filter' does not."""
    own = set(words(text)) if len(text) < 40 else set()
    return not known.isdisjoint(own) and own <= _SUMS | _SPREADS | _BESIDE


def _usual_shapes(body: np.ndarray, column: int, fewest: int = 3) -> set[str]:
    counts = Counter(shape(cell_text(cell)) for cell in body[:_SAMPLE, column])
    return {each for each, count in counts.items() if count >= fewest}


def _unlike_readings(readings: np.ndarray) -> Callable[[np.ndarray], bool]:
    """A test for a row with a blank where all have a label, or a fraction where none has one."""
    columns = [[cell_text(cell) for cell in column] for column in readings.T]
    labels = [at for at, own in enumerate(columns) if {*map(kind_of, own)} == {"text"}]
    whole = [at for at, own in enumerate(columns) if _are_whole([text for text in own if text])]

    def is_unlike(row: np.ndarray) -> bool:
        lacks_label = not all(cell_text(row[at]) for at in labels)
        return lacks_label or any(value_of(cell_text(row[at])) % 1 > 0 for at in whole)

    return is_unlike


def _are_whole(texts: list[str]) -> bool:
    values = [value for text in texts if not np.isnan(value := value_of(text))]
    return bool(values) and not any(value % 1 for value in values)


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
