"""The truth, a blinding key or an answer key in a table of its own, joined by case."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from readerlab.doubts import Choice, Doubt
from readerlab.errors import RatingsError
from readerlab.numerics.arrays import BoolArray, IntArray
from readerlab.numerics.codes import combined_codes, one_row_each
from readerlab.phrases import counted, listed, quoted
from readerlab.ratings import vocabulary
from readerlab.ratings.cells import cell_text, distinct_texts, natural_order
from readerlab.ratings.evidence import Column, share_told_apart
from readerlab.ratings.inquiry import Inquiry
from readerlab.ratings.layouts.stacks import Stack
from readerlab.ratings.mapping import ROW, Key
from readerlab.ratings.roles import find_column, name_key, role_of
from readerlab.ratings.scores import NO_SCORE
from readerlab.ratings.sheet import Sheet

UNMATCHED = "unmatched"  # for --ignore
_ENDING = re.compile(r"\.(png|jpe?g|tiff?|bmp|dcm|nii(\.gz)?|nrrd|mh[ad]|svs|ndpi|npy|mp4|avi)$")


def _loose(labels: Sequence[str], partners: Sequence[str]) -> list[str]:
    """Without a folder, an ending, punctuation and leading zeros; against numbers, the number."""
    bare = [_ENDING.sub("", re.split(r"[/\\]", label.casefold())[-1]) for label in labels]
    found = [" ".join(w.lstrip("0") or "0" for w in re.findall(r"\d+|[^\W\d_]+", b)) for b in bare]
    if all(partner.isdecimal() for partner in partners if partner):
        return [" ".join(re.findall(r"\d+", each)) or each for each in found]
    return found


def _overlap(ours: Column, theirs: Column, loosely: bool) -> float:
    """The share of the ratings' labels that the key has."""
    sides = [[label.casefold() for label in column.labels] for column in (ours, theirs)]
    if loosely:
        sides = [_loose(ours.labels, theirs.labels), _loose(theirs.labels, ours.labels)]
    mine, other = map(set, sides)
    is_faithful = len(mine) == ours.n_levels and len(other) == theirs.n_levels
    return len(mine & other) / len(mine) if is_faithful and mine else 0.0


def _may_join(column: Column) -> bool:
    if column.is_part or column.suggests in {"case", "reader", "modality", "criterion"}:
        return column.kind != "empty" and (column.scale != "fine" or column.can_label)
    name = column.name
    is_other = vocabulary.is_truth_name(name) or vocabulary.is_answer(name) or role_of(name)
    is_other = is_other or vocabulary.is_descriptor(name) or vocabulary.is_clutter(name)
    return not is_other and column.kind != "call" and column.scale != "binary" and column.can_label


def _match(ours: Column, theirs: Column, inquiry: Inquiry) -> tuple[tuple[float, ...], bool] | None:
    """How well two columns match, and whether only loosely."""
    role = inquiry.role_given_to(ours.name) or ours.suggests
    is_same_name = name_key(ours.name) == name_key(theirs.name) and ours.origin != "row"
    is_same_role = role is not None and role == theirs.suggests
    exact, loose = (_overlap(ours, theirs, loosely) for loosely in (False, True))
    share, is_text = max(exact, loose), ours.kind == theirs.kind == "text"
    if is_same_name or is_same_role or is_text:
        is_enough = share >= 0.5 or (share > 0 and share * ours.n_levels >= 0.8 * theirs.n_levels)
    else:  # any two columns of small numbers overlap
        is_counter = any(vocabulary.is_counter_name(c.name) for c in (ours, theirs))
        is_enough = share >= 0.8 and ours.n_levels > 5 and theirs.can_label and not is_counter
    rank = (
        is_same_name,
        is_same_role,
        exact >= loose,
        role == "case",
        theirs.suggests == "case",
        ours.is_part,
        share,
    )
    return (rank, loose > exact) if is_enough else None


def find_key(
    stack: Stack, columns: Sequence[Column], score: Column, inquiry: Inquiry
) -> Key | None:
    """None if no column of the table has the ratings' labels."""
    own = [column for column in stack.columns if not inquiry.is_ignored(column.name)]
    ours = [
        c
        for c in columns
        if c.origin != "row"
        and (_may_join(c) or inquiry.role_given_to(c.name) in {"case", "reader"})
    ]
    matches = [
        (*found, mine, theirs)
        for theirs in filter(_may_join, own)
        for mine in ours
        if mine.n_levels > 1 and (found := _match(mine, theirs, inquiry))
    ]
    matches.sort(
        key=lambda m: (
            not vocabulary.is_counter_name(m[2].name) or m[2].is_part,
            m[2].n_levels > 5,
            m[0],
        ),
        reverse=True,
    )
    on: dict[Column, Column] = {}
    loosely = False
    for rank, is_loose, mine, theirs in matches:
        if (
            theirs in on
            or mine in on.values()
            or (on and share_told_apart(list(on), len(theirs.cells)) == 1)
        ):
            continue
        for other_rank, _, other_mine, other in matches:
            is_rival = other_rank == rank and (other_mine is mine) != (other is theirs)
            if is_rival and not (mine.is_same_as(other_mine) and theirs.is_same_as(other)):
                return None
        on[theirs], loosely = mine, loosely or is_loose
    names = {theirs.name: mine.name for theirs, mine in on.items()}
    if not any(
        mine.suggests in {"case", None} or inquiry.role_given_to(mine.name) == "case"
        for mine in on.values()
    ):
        is_by_row = any(column.origin == "row" for column in columns)
        if not on and (not is_by_row or any(c.suggests == "case" and not c.can_label for c in own)):
            return None
        names |= {ROW: ROW} if is_by_row and not on else {}
    taken = {name_key(column.name) for column in [*columns, score]}
    take = {
        c.name: f"{c.name} in {stack.title}" if name_key(c.name) in taken else c.name
        for c in own
        if c not in on and c.kind != "empty" and not c.is_part
        if not on or c.mostly_follows(*on)
    }
    return Key(stack.tables, names, take, loosely, "keep") if take else None


@dataclass(frozen=True)
class Join:
    key: Key
    table: Sheet
    ratings: Sheet
    row: IntArray  # for each of the ratings' rows, the key's; -1 if it has none
    group: IntArray  # for each of the key's rows, which labels it has

    @property
    def joined(self) -> Sheet:
        added = {}
        for theirs, name in self.key.take.items():
            cells = np.append(self._cells(theirs).to_numpy(dtype=object), "")
            added[name] = pd.Series(cells[self.row], self.ratings.cells.index, dtype=object)
        return replace(self.ratings, cells=self.ratings.cells.assign(**added))

    def _cells(self, name: str) -> pd.Series:
        return _column(self.table, name)

    def unmatched(self, needed: Sequence[str]) -> BoolArray:
        """The rows for which the key has no row, or a blank in one of these columns."""
        lacks = np.append(np.zeros(len(self.group), dtype=bool), True)
        for theirs in (theirs for theirs, name in self.key.take.items() if name in needed):
            codes, texts = distinct_texts(self._cells(theirs))
            lacks[:-1] |= np.array([text.casefold() in NO_SCORE for text in texts])[codes]
        return lacks[self.row]

    def require_one_value(self, needed: Sequence[str]) -> None:
        is_read = np.isin(self.group, self.group[self.row[self.row >= 0]])
        first = one_row_each(self.group)[self.group]
        for theirs in (theirs for theirs, name in self.key.take.items() if name in needed):
            codes = Column(theirs, self._cells(theirs)).codes
            if len(clashes := np.flatnonzero((codes != codes[first]) & is_read)):
                rows = sorted((int(clashes[0]), int(first[clashes[0]])))
                values = listed(quoted(cell_text(self._cells(theirs).iloc[row])) for row in rows)
                raise RatingsError(
                    f"{self.table.place(*rows)}: {labels_of(self.table, list(self.key.on), rows[:1])[0]} "
                    f"has both {values} in column {quoted(theirs)}. Correct the wrong one."
                )

    def never_read(self, is_scored: BoolArray) -> list[str]:
        is_read = np.isin(self.group, self.group[self.row[is_scored & (self.row >= 0)]])
        return labels_of(self.table, list(self.key.on), np.flatnonzero(~is_read))

    def unmatched_labels(self, rows: BoolArray) -> list[str]:
        return labels_of(self.ratings, list(self.key.on.values()), np.flatnonzero(rows))

    def doubt(self, rows: BoolArray, needed: Sequence[str]) -> Doubt:
        labels = self.unmatched_labels(rows)
        wanted = [theirs for theirs, name in self.key.take.items() if name in needed]
        return Doubt(
            "unmatched",
            f"{self.table.name} gives no {listed(map(quoted, wanted), 'or', 3)} for "
            f"{listed(labels, most=20)}, of which there {'is' if rows.sum() == 1 else 'are'} "
            f"{counted(int(rows.sum()), 'reading')} ({self.ratings.place(*np.flatnonzero(rows)[:1])}).",
            choices=(
                Choice("If a label is mistyped or a row is missing, correct the file", {}),
                Choice("Leave those readings out", {"ignore": UNMATCHED}),
            ),
        )


def is_scored(sheet: Sheet, score: str) -> BoolArray:
    codes, texts = distinct_texts(sheet.cells[score])
    return np.array([text.casefold() not in NO_SCORE for text in texts])[codes]


def labels_of(sheet: Sheet, names: list[str], rows: Sequence[int] | IntArray) -> list[str]:
    cells = pd.DataFrame({name: _column(sheet, name).to_numpy()[rows] for name in names})
    texts = {" ".join(map(cell_text, row)) for row in cells.drop_duplicates().to_numpy()}
    return sorted((text or "a blank" for text in texts), key=natural_order)


def _column(sheet: Sheet, name: str) -> pd.Series:
    return sheet.cells[find_column(sheet.name, name, list(sheet.cells.columns), "the mapping")]


def join(ratings: Sheet, table: Sheet, key: Key) -> Join:
    coded = []
    for theirs, mine in key.on.items():
        sides = [
            distinct_texts(_column(sheet, name))
            for sheet, name in ((ratings, mine), (table, theirs))
        ]
        ours, others = (texts for _, texts in sides)
        keys = (
            _loose(ours, others) + _loose(others, ours)
            if key.loosely
            else [t.casefold() for t in ours + others]
        )
        # A blank matches nothing.
        keys = [text if text or at < len(ours) else " " for at, text in enumerate(keys)]
        merged = pd.factorize(np.array(keys, dtype=object))[0]
        coded.append(np.concatenate([merged[sides[0][0]], merged[len(ours) + sides[1][0]]]))
    n = len(ratings.cells)
    both = combined_codes(coded, n + len(table.cells))
    row = np.full(int(both.max()) + 1, -1)
    row[both[n:]] = np.arange(len(table.cells))
    return Join(key, table, ratings, row[both[:n]], combined_codes([both[n:]], len(table.cells)))
