"""The truth as one more reader in a table, as in iMRMC's files."""

from collections.abc import Sequence

import numpy as np

from readerlab.core.errors import RatingsError
from readerlab.ratings.evidence import Column
from readerlab.ratings.layouts.keys import join, labels_of
from readerlab.ratings.mapping import Key
from readerlab.ratings.sheets.cells import is_among
from readerlab.ratings.sheets.roles import name_key
from readerlab.ratings.sheets.scores import NO_SCORE
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.sheets.words import NO, YES

_READERS = {"truth", "groundtruth", "goldstandard", "referencestandard", "answerkey"}


def find_truth_rows(reader: Column, has_modality: bool) -> tuple[str, ...]:
    """By name. iMRMC's older dialect calls that reader -1."""
    return tuple(
        label
        for label in reader.labels
        if name_key(label) in _READERS or (label == "-1" and has_modality)
    )


def yes_or_no_readers(reader: Column, score: Column) -> list[str]:
    """Those who only ever say yes or no, where the others use a scale."""
    if reader.n_levels < 3 or len(score.texts) < 4:
        return []
    is_other = np.array([t.casefold() not in YES | NO | NO_SCORE for t in score.all_texts])
    is_no = np.array([text.casefold() in NO for text in score.all_texts])
    n_other, n_no = (np.bincount(reader.codes, each[score.codes]) for each in (is_other, is_no))
    found = np.flatnonzero((n_other == 0) & (n_no > 1)).tolist()
    return [reader.all_texts[code] for code in found] if len(found) == 1 else []


def with_truth_rows_folded(
    sheet: Sheet, labels: Sequence[str], reader: str, score: str, item: Sequence[str]
) -> Sheet:
    """Adds the column 'truth'. Each `item`, a case or a finding in it, has one."""
    is_truth = is_among(sheet.cells[reader], labels)
    if is_truth.all() or not is_truth.any():
        raise RatingsError(f"{sheet.name} needs both rows of truth and rows of readings.")
    key = Key((), {name: name for name in item}, {score: "truth"})
    found = join(sheet.keeping(~is_truth), sheet.keeping(is_truth), key)
    found.require_one_value(["truth"])
    if len(lacking := np.flatnonzero(found.row < 0)):
        case = labels_of(found.ratings, list(item), lacking[:1])[0]
        raise RatingsError(
            f"{found.ratings.place(lacking[0])}: case {case} has no truth row. Add one."
        )
    return found.joined
