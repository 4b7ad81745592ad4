"""A column of scores for each reader, condition, criterion or case, as its heading says."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from readerlab.core.errors import RatingsError
from readerlab.core.mentions import mention
from readerlab.core.phrases import listed, quoted
from readerlab.ratings import limits
from readerlab.ratings.layouts.names import Part, split_into_parts
from readerlab.ratings.layouts.stacks import ABSENT, part_names
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.sheet import ORIGIN, Sheet

Labels = dict[str, dict[str, str]]  # heading -> part -> label
_SEPARATORS = "_:/|.- "


@dataclass(frozen=True)
class Spread:
    labels: Labels
    contexts: dict[str, str]  # part -> the words before it


def find_spread(
    source: str, names: Sequence[str], taken: Collection[str], wide: str | None = None
) -> Spread:
    """`wide` says what the headings hold, as in reader_modality."""
    if not wide:
        parts = split_into_parts(names) or [Part(list(names))]
    elif "_" not in wide:
        parts = [Part(list(names))]
    elif len(parts := _halves(names) or split_into_parts(names)) != 2:
        raise RatingsError(
            f"{source}: {mention('wide', wide)} needs headings of two parts, such as R1_CT, and "
            f"has {listed(map(quoted, names))}."
        )
    own = dict(zip(part_names("heading", len(parts), taken), parts, strict=True))
    return Spread(
        {name: {part: own[part].labels[at] for part in own} for at, name in enumerate(names)},
        {name: part.before for name, part in own.items()},
    )


def words_of(labels: Labels) -> str:
    """What the headings say was scored: the words that all share, and the criteria."""
    headings = [vocabulary.words(heading) for heading in labels]
    shared = set(headings[0]).intersection(*headings)
    parts = [{own.get(part, "") for own in labels.values()} for part in next(iter(labels.values()))]
    criteria = [own for own in map(sorted, parts) if vocabulary.labels_suggest(own) == "criterion"]
    return " ".join(
        [*(w for w in headings[0] if w in shared), *(x for own in criteria for x in own)]
    )


def _halves(names: Sequence[str]) -> list[Part]:
    for separator in _SEPARATORS:
        parts = [name.split(separator) for name in names]
        if all(len(each) == 2 and all(each) for each in parts):
            return [Part(list(half)) for half in zip(*parts, strict=True)]
    return []


def score_name(sheet: Sheet, labels: Labels) -> str:
    """Of the column that the scores are gathered in."""
    return "all scores" if "score" in sheet.cells and "score" not in labels else "score"


def lengthened(sheet: Sheet, labels: Labels) -> Sheet:
    """One row for each score."""
    cells = sheet.cells
    scored = [sheet.mapped(name) for name in labels]
    rest = cells.drop(columns=scored)
    limits.check_size(sheet.name, len(rest) * len(scored), rest.shape[1] + 2)
    row, column = np.divmod(np.arange(len(rest) * len(scored)), len(scored))
    scores = cells[scored].to_numpy().ravel()
    origin, origins, rows = np.zeros(len(rest), dtype=int), [sheet.name], cells.index
    if cells.index.names == ORIGIN:
        origin, distinct = pd.factorize(cells.index.get_level_values(0))
        origins, rows = list(distinct), cells.index.get_level_values(1)
        is_there = np.array(
            [score is not ABSENT for score in scores.tolist()]
        )  # a stacked table may lack some of the columns
        row, column, scores = row[is_there], column[is_there], scores[is_there]
    added = {}
    for part in dict.fromkeys(part for own in labels.values() for part in own):
        texts = pd.Categorical([own.get(part, "") for own in labels.values()])
        added[part] = texts[column]
    place, used = pd.factorize(origin[row] * len(scored) + column)
    places = [
        f"{origins[at // len(scored)]}, column {quoted(scored[at % len(scored)])}" for at in used
    ]
    index = [np.array(places, dtype=object)[place], rows.to_flat_index()[row]]
    long = rest.iloc[row].set_axis(pd.MultiIndex.from_arrays(index, names=ORIGIN))
    return replace(sheet, cells=long).having({**added, score_name(sheet, labels): scores})
