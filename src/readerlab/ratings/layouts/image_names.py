"""The case and the condition together in an image's name, as in P01_FBP.png."""

from dataclasses import replace

import pandas as pd

from readerlab.errors import RatingsError
from readerlab.phrases import quoted
from readerlab.ratings import vocabulary
from readerlab.ratings.cells import distinct_texts
from readerlab.ratings.evidence import Column
from readerlab.ratings.layouts.names import split_into_parts
from readerlab.ratings.layouts.wide import Labels
from readerlab.ratings.sheet import Sheet

_MOST_NAMES = 20_000


def find_split(case: Column) -> Labels:
    """Only where each case comes under several labels that sound like conditions."""
    if case.kind != "text" or case.is_part or not 8 <= case.n_levels <= _MOST_NAMES:
        return {}
    if not any(map(vocabulary.names_a_condition, case.seen)):
        return {}
    parts = split_into_parts(case.labels)
    kinds = [vocabulary.labels_suggest(list(dict.fromkeys(part.labels))) for part in parts]
    few = [
        len(set(part.labels)) <= 12 and kind == "modality"
        for part, kind in zip(parts, kinds, strict=True)
    ]
    if not any(few) or all(few):
        return {}
    labels = {
        f"{role} in {case.name}": [
            " ".join(row)
            for row in zip(
                *(p.labels for p, f in zip(parts, few, strict=True) if f == is_condition),
                strict=True,
            )
        ]
        for role, is_condition in (("case", False), ("modality", True))
    }
    if 1.5 * len(set(labels[f"case in {case.name}"])) > case.n_levels:
        return {}
    return {
        name: {part: own[at] for part, own in labels.items()} for at, name in enumerate(case.labels)
    }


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
    return replace(sheet, cells=sheet.cells.drop(columns=column).assign(**added))
