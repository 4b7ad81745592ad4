"""The truth as one more reader, as in iMRMC's files, or as a column for each finding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from readerlab.errors import RatingsError
from readerlab.ratings import vocabulary
from readerlab.ratings.cells import distinct_texts
from readerlab.ratings.evidence import Column
from readerlab.ratings.layouts.keys import join, labels_of
from readerlab.ratings.mapping import Key
from readerlab.ratings.roles import find_column, name_key
from readerlab.ratings.sheet import Sheet

_READERS = {"truth", "groundtruth", "goldstandard", "referencestandard", "answerkey", "key"}


def find_truth_rows(reader: Column, has_modality: bool) -> tuple[str, ...]:
    """iMRMC's older dialect calls that reader -1."""
    return tuple(
        label
        for label in reader.labels
        if name_key(label) in _READERS or (label == "-1" and has_modality)
    )


def with_truth_rows_folded(
    sheet: Sheet, labels: Sequence[str], reader: str, score: str, item: Sequence[str]
) -> Sheet:
    """Adds the column 'truth'. Each `item`, a case or a finding in it, has one."""
    codes, texts = distinct_texts(sheet.cells[reader])
    wanted = {label.casefold() for label in labels}
    is_truth = np.array([text.casefold() in wanted for text in texts])[codes]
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


def find_truths(criterion: Column, columns: Sequence[Column]) -> dict[str, str]:
    """For each label, the one column that is named for it and for the truth."""
    truths = [
        (column.name, set(vocabulary.words(column.name)))
        for column in columns
        if vocabulary.is_key_name(column.name) or vocabulary.is_key_name(column.context)
    ]
    found = {}
    for label in criterion.labels[:200] if len(truths) >= criterion.n_levels > 1 else ():
        own = sorted(
            (len(words), name) for name, words in truths if set(vocabulary.words(label)) <= words
        )
        if not own or (len(own) > 1 and own[0][0] == own[1][0]):
            return {}
        found[label] = own[0][1]
    return found if len(set(found.values())) == len(found) else {}


def with_truths_picked(sheet: Sheet, criterion: str, truths: dict[str, str]) -> Sheet:
    """Adds the column 'truth', in place of those that it is picked from."""
    cells = sheet.cells
    codes, texts = distinct_texts(cells[criterion])
    names = {
        label.casefold(): find_column(sheet.name, name, list(cells.columns), "the mapping")
        for label, name in truths.items()
    }
    truth = np.full(len(cells), "", dtype=object)
    for code, text in enumerate(texts):
        if name := names.get(text.casefold()):
            truth[codes == code] = cells[name].to_numpy()[codes == code]
    picked = pd.Series(truth, cells.index, dtype=object)
    return replace(sheet, cells=cells.drop(columns=list(names.values())).assign(truth=picked))
