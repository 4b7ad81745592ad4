"""The condition or the truth within an image's name, as in P01_FBP.png."""

from dataclasses import replace

import pandas as pd

from readerlab.core.errors import RatingsError
from readerlab.core.phrases import quoted
from readerlab.ratings.evidence import Column
from readerlab.ratings.layouts.names import Part, split_into_parts, without_file_type
from readerlab.ratings.layouts.wide import Labels
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.cells import distinct_texts
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.sheets.words import NO, YES

_MOST_NAMES = 20_000
_CLASSES = {word for word in YES | NO if len(word) > 2 and word.isalpha()} - {"non"}


def find_split(case: Column) -> Labels:
    """Only where each case comes under several labels that sound like conditions or sessions."""
    if case.kind != "text" or case.is_part or not 8 <= case.n_levels <= _MOST_NAMES:
        return {}
    if not any(vocabulary.names_a_condition(x) or vocabulary.names_a_session(x) for x in case.seen):
        return {}
    parts = split_into_parts([without_file_type(name) for name in case.labels])
    conditions = [part for part in parts if _holds_conditions(part)]
    cases = [part for part in parts if part not in conditions]
    if not cases or not conditions or 1.5 * len(set(_joined(cases))) > case.n_levels:
        return {}
    return {
        name: {f"case in {case.name}": own_case, f"modality in {case.name}": modality}
        for name, own_case, modality in zip(
            case.labels, _joined(cases), _joined(conditions), strict=True
        )
    }


def find_truth_in_names(case: Column) -> Labels:
    """As in present_001.png and absent_002.png."""
    if case.kind != "text" or case.is_part or case.n_levels > _MOST_NAMES:
        return {}
    found = {}
    for name in case.labels:
        classes = [word for word in vocabulary.words(name) if word in _CLASSES]
        if len(classes) != 1:
            return {}
        found[name] = {f"case in {case.name}": name, f"truth in {case.name}": classes[0]}
    said = {own[f"truth in {case.name}"] for own in found.values()}
    return found if said & YES and said & NO else {}


def _holds_conditions(part: Part) -> bool:
    labels = list(dict.fromkeys(part.labels))
    return len(labels) <= 12 and vocabulary.labels_suggest(labels) in {"modality", "repeat"}


def _joined(parts: list[Part]) -> list[str]:
    return [" ".join(labels) for labels in zip(*(part.labels for part in parts), strict=True)]


def with_names_split(sheet: Sheet, column: str, labels: Labels) -> Sheet:
    """The parts take the column's place."""
    known = {name.casefold(): own for name, own in labels.items()}
    codes, texts = distinct_texts(sheet.cells[column])
    if unknown := [text for text in texts if text and text.casefold() not in known]:
        raise RatingsError(
            f"{sheet.name}: the mapping does not say how to split {quoted(unknown[0])} in column "
            f"{quoted(column)}. Add it there, or save a new mapping."
        )
    parts = dict.fromkeys(part for own in labels.values() for part in own)
    added = {
        part: pd.Categorical([known.get(text.casefold(), {}).get(part, "") for text in texts])[
            codes
        ]
        for part in parts
    }
    return replace(sheet, cells=sheet.cells.drop(columns=column)).having(added)
