"""A key with a column for each finding or blinded series, from which each reading picks its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from readerlab.ratings.cutting.table import Strict
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.mapping.account import Account
from readerlab.ratings.mapping.applying import Applying
from readerlab.ratings.mapping.layout import SheetLayout, Stage
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.cells import distinct_texts
from readerlab.ratings.sheets.evidence import Column, pooled
from readerlab.ratings.sheets.sheet import Sheet

_MOST_LABELS = 200


@dataclass(frozen=True)
class Pick(Strict):
    """Each reading takes its value from the column that its label stands for."""

    by: str  # the column of those labels
    into: str  # the new column
    columns: dict[str, str]


@dataclass(frozen=True)
class Picks(SheetLayout, stage=Stage.DESIGN, rank=50):
    pick: Pick

    @classmethod
    def recognise(cls, draft: Draft) -> None:
        design = draft.design
        for by in [] if design.of("truth") else design.of("criterion") or list(design.unplaced):
            if (pick := _find_pick(by, design.free)) and pick.into not in draft.sheet.cells:
                design.take(by, *map(draft.column, pick.columns.values()))
                draft.adopt(cls(pick))
                if pick.into == "truth":
                    design.roles |= {"criterion": [by], "truth": [draft.column("truth")]}
                else:
                    design.give("modality", draft.column(pick.into))
                    design.spent.append(by)
                return

    def names(self) -> list[str]:
        return list(self.pick.columns.values())

    def apply(self, sheet: Sheet, applying: Applying) -> Sheet:
        """The new column takes the place of those that it is picked from."""
        codes, texts = distinct_texts(sheet.cells[sheet.mapped(self.pick.by)])
        names = {label.casefold(): sheet.mapped(name) for label, name in self.pick.columns.items()}
        picked = np.full(len(codes), "", dtype=object)
        for code, text in enumerate(texts):
            if name := names.get(text.casefold()):
                picked[codes == code] = sheet.cells[name].to_numpy()[codes == code]
        return sheet.without(list(names.values())).having({self.pick.into: picked})

    def tell(self, account: Account) -> None:
        if account.roles.get(role := self.pick.into):
            account.origin_of_role[role] = f"{account.origin(self.names()[0])} and its like"


def _find_pick(by: Column, columns: Sequence[Column]) -> Pick | None:
    """If each label has one column that is named for it, and is a key's or named as a truth."""
    keys = [c for c in columns if c.origin == "key" or vocabulary.is_key_name(c.name)]
    if not 1 < by.n_levels <= min(len(keys), _MOST_LABELS):
        return None
    found: dict[str, Column] = {}
    for label in by.labels:
        wanted = set(vocabulary.words(label))
        own = [column for column in keys if wanted <= set(vocabulary.words(column.name))]
        shortest = min((len(vocabulary.words(column.name)) for column in own), default=0)
        own = [column for column in own if len(vocabulary.words(column.name)) == shortest]
        if len(own) != 1 or own[0] in found.values():
            return None
        found[label] = own[0]
    names, whole = {label: c.name for label, c in found.items()}, pooled(list(found.values()))
    if whole.kind == "text" and _is_a_shuffle(list(found.values())):
        return Pick(by.name, "modality", names)
    is_named = any(vocabulary.is_key_name(f"{c.name} {c.context}") for c in found.values())
    return Pick(by.name, "truth", names) if is_named or whole.scale == "binary" else None


def _is_a_shuffle(columns: list[Column]) -> bool:
    """Whether each row has each of the same few labels once, in an order of its own."""
    rows = zip(*(np.array(c.all_texts, dtype=object)[c.codes[:500]] for c in columns), strict=True)
    sets = {frozenset(row) for row in rows if all(row)}
    return len(sets) == 1 and len(sets.pop()) == len(columns)
