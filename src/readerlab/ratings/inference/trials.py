"""Psychophysical trials: right and wrong answers at several levels of a stimulus."""

from dataclasses import replace

from readerlab.ratings.sheets.cells import holds_numbers
from readerlab.ratings.sheets.roles import answer_columns, name_key
from readerlab.ratings.table import Ratings


def holds_trials(ratings: Ratings, level_column: str | None) -> bool:
    cells, level = ratings.sheet.cells, ratings.column(level_column or "level")
    has_answers = bool(answer_columns(list(cells.columns))) or "truth" in ratings.roles
    are_counts = name_key(ratings.roles["score"]) == "ncorrect"
    varies = level is not None and holds_numbers(cells[level]) and cells[level].nunique() > 1
    return are_counts or (has_answers and varies)


def as_trials(ratings: Ratings) -> Ratings:
    """Counts of very different sizes are no sign of a typo, as ratings would be."""
    if "truth" in ratings.roles:
        return ratings
    notes = tuple(note for note in ratings.sheet.notes if note.code != "stray_score")
    return replace(ratings, sheet=replace(ratings.sheet, notes=notes))
