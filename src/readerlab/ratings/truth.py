"""The truth column: which cases are diseased."""

import numpy as np

from readerlab.errors import RatingsError
from readerlab.numerics.arrays import BoolArray
from readerlab.options import Names, split_names
from readerlab.phrases import listed, quoted
from readerlab.ratings.cells import cell_text, distinct_texts
from readerlab.ratings.scores import NO_SCORE
from readerlab.ratings.table import Ratings

_DISEASED = {"1", "1.0", "1,0", "yes", "y", "true", "t", "abnormal", "positive", "pos", "present",
             "diseased", "disease", "malignant", "cancer", "signal", "signal-present"}  # fmt: skip
_NON_DISEASED = {"0", "0.0", "0,0", "no", "n", "false", "f", "normal", "negative", "neg", "absent",
                 "non-diseased", "nondiseased", "healthy", "benign", "noise",
                 "signal-absent"}  # fmt: skip


def case_truths(ratings: Ratings, diseased: Names | None) -> BoolArray:
    """Whether each case is diseased, in the order of the case labels."""
    sheet, column = ratings.sheet, ratings.roles["truth"]
    codes, texts = distinct_texts(sheet.cells[column])
    keys = [text.casefold() for text in texts]
    positive = {cell_text(name).casefold() for name in split_names(diseased)}
    have = listed(map(quoted, sorted(set(texts) - {""})))
    if not positive <= set(keys):
        raise RatingsError(
            f"{sheet.name}: no truth is {quoted(min(positive - set(keys)))}, which --diseased asks "
            f"for. Column {quoted(column)} has {have}."
        )
    rest = set(keys) - positive - NO_SCORE
    # With --diseased, one other value is plainly the opposite. Of several, any may be a typo.
    negative = rest if positive and len(rest) == 1 else _NON_DISEASED - positive
    positive = positive or _DISEASED
    for code, key in enumerate(keys):
        if key not in positive | negative:
            place = sheet.place(*np.flatnonzero(codes == code))
            if key in NO_SCORE:
                raise RatingsError(f"{place}: the truth is missing. Fill it in or remove the case.")
            raise RatingsError(
                f"{place}: the truth {quoted(texts[code])} is neither diseased nor non-diseased; "
                f"column {quoted(column)} has {have}. Use 0/1, no/yes or normal/abnormal, or name "
                "the value that means disease with --diseased."
            )
    by_row = np.array([key in positive for key in keys])[codes]
    case = ratings.role("case")
    by_case = np.zeros(len(case.categories), dtype=bool)
    by_case[case.codes[by_row]] = True
    conflicts = np.flatnonzero(by_case[case.codes] != by_row)
    if len(conflicts):
        one = conflicts[0]
        other = int(np.argmax((case.codes == case.codes[one]) & by_row))
        raise RatingsError(
            f"{sheet.place(*sorted((one, other)))}: case {case[one]} has two truths, "
            f"{quoted(texts[codes[one]])} and {quoted(texts[codes[other]])}. Correct the wrong "
            "one. If these are different cases, give them different labels."
        )
    return by_case
