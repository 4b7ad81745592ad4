"""Scores in words: those that stand for a number, and categories, which do not."""

import numpy as np
import pandas as pd

from readerlab.ratings.evidence import Column
from readerlab.ratings.sheets.cells import cell_text, distinct_texts, is_number
from readerlab.ratings.sheets.scores import NO_SCORE
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.sheets.words import RIGHT_OR_WRONG, graded

_MOST_CATEGORIES = 100


def find_grades(score: Column, is_correctness: bool) -> dict[str, str]:
    """Each text that stands for a number. A slip is left as it is, to be pointed out later."""
    if pd.api.types.is_any_real_numeric_dtype(score.cells) or all(map(is_number, score.seen)):
        return {}
    texts = [t for t in score.labels if not is_number(t) and t.casefold() not in NO_SCORE]
    if is_correctness or score.kind == "call":
        known = RIGHT_OR_WRONG if is_correctness else score.calls
        return {text: str(known[text.casefold()]) for text in texts if text.casefold() in known}
    if score.kind != "number":
        return {}
    found = {text: parts for text in texts if (parts := graded(text))}
    return {
        text: "" if words.casefold() in NO_SCORE else cell_text(value)
        for text, (value, words) in sorted(found.items(), key=lambda item: item[1])
    }


def are_categories(score: Column) -> bool:
    """A few words among numbers are slips, and a score such as 4A needs its scale."""
    is_few = score.kind == "text" and len(score.texts) <= _MOST_CATEGORIES
    return is_few and not any(text[0].isdigit() for text in score.texts)


def with_grades_as_numbers(sheet: Sheet, column: str, grades: dict[str, str]) -> Sheet:
    known = {text.casefold(): value for text, value in grades.items()}
    codes, texts = distinct_texts(sheet.cells[column])
    numbers = np.array([known.get(text.casefold(), text) for text in texts], dtype=object)[codes]
    return sheet.having({column: numbers})
