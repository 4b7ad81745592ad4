"""The layouts of Smedby and Fredrikson's tables: image pairs, and conditions as dummy columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import pandas as pd

from readerlab.core.errors import RatingsError
from readerlab.core.phrases import listed, quoted, when
from readerlab.numerics.arrays import FloatArray
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.mapping.layout import SheetLayout, Stage
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.cells import cell_text, number
from readerlab.ratings.sheets.numbers import column_numbers
from readerlab.ratings.sheets.roles import is_bookkeeping, name_key, role_of
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.table import Ratings

_MOST_LEVELS = 50
_SIDED = (
    re.compile(r"(?P<name>.*?)[ _.(-]*(?P<side>left|right)\)?", re.IGNORECASE),
    re.compile(r"(?P<side>left|right)[ _.-]*(?P<name>.+)", re.IGNORECASE),
    re.compile(r"(?P<name>.+?)[ _.(-]+(?P<side>l|r)\)?", re.IGNORECASE),
)


class PairColumns(SheetLayout, stage=Stage.CELLS, rank=100):
    """They stay as they are, until an analysis of grades asks for `recognise_layout`."""

    @classmethod
    def reserves(cls, draft: Draft) -> list[str]:
        names = [c.name for c in draft.columns if c.is_headed and not c.named_role]
        names = [n for n in names if not (vocabulary.names_a_reader(n) or vocabulary.is_answer(n))]
        # The yes/no scores of a few readers may add up like dummies.
        is_long = "score" in draft.outright_roles
        return pair_columns(draft.sheet, names, is_long and not draft.mapping.entry("scores"))


@dataclass(frozen=True)
class ImageLayout:
    ratings: Ratings
    sides: dict[str, tuple[str, str]]  # condition -> its left and right column
    dummies: dict[str, str]  # dummy column -> the condition that it was gathered into

    @property
    def hides_shared_levels(self) -> bool:
        """In +1/0/-1 columns, a level that both images share leaves no trace."""
        return bool(self.sides and self.dummies)


def recognise_layout(ratings: Ratings) -> ImageLayout:
    dummies: dict[str, str] = {}
    if not _sided_columns(ratings.other_columns):
        ratings, dummies = _gather_dummies(ratings)
    sides = _sided_columns(ratings.other_columns)
    for name, columns in sides.items():
        if role_of(name) in {"score", "reader"} or name_key(name) in {"case", "patient"}:
            raise RatingsError(
                f"{ratings.sheet.name} has the columns {listed(map(quoted, columns))}. A pair is "
                "two images of one case, given one score by one reader: keep left and right "
                "columns for the imaging conditions only."
            )
    return ImageLayout(ratings, sides, dummies)


def _sided_columns(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for column in names:
        if match := next(filter(None, (form.fullmatch(column) for form in _SIDED)), None):
            name = match["name"] or "modality"
            sides = found.setdefault(name_key(name), {"name": name})
            sides[match["side"][0].lower()] = column
    return {s["name"]: (s["l"], s["r"]) for s in found.values() if {"l", "r"} <= s.keys()}


def _shared_stem(names: Sequence[str]) -> str:
    """'PP' for PP1 and PP2; 'recon' for recon_FBP and recon_IR."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in shared).rstrip("0123456789 _.-") or "/".join(names)


def pair_columns(sheet: Sheet, names: Sequence[str], with_dummies: bool = True) -> list[str]:
    """Those of these columns that describe the two images of a pair, or are dummies."""
    sided = [column for columns in _sided_columns(names).values() for column in columns]
    if sided or not with_dummies:
        return sided
    return [name for run in _dummy_runs(_coded(sheet, names)) for name in run]


def _coded(sheet: Sheet, names: Sequence[str]) -> dict[str, FloatArray]:
    return {
        name: values
        for name in names
        if not is_bookkeeping(name)
        and all(number(cell_text(cell)) in (-1, 0, 1) for cell in sheet.cells[name].head(10))
        if np.isin(values := column_numbers(sheet, name, "point"), (-1, 0, 1)).all()
        and values.any()
    }


def _dummy_runs(coded: dict[str, FloatArray]) -> Iterator[list[str]]:
    """Neighbouring columns that sum to 1 in every row are one condition; to 0, one in a pair."""
    names = list(coded)
    while names:
        totals = np.cumsum([coded[name] for name in names[:_MOST_LEVELS]], axis=0)
        ends = np.flatnonzero((totals[1:] == 1).all(axis=1) | (totals[1:] == 0).all(axis=1))
        length = int(ends[0]) + 2 if len(ends) else 1
        run, names = names[:length], names[length:]
        block = np.array([coded[name] for name in run])
        if len(run) > 1 and np.abs(block).sum(axis=0).max() <= 2 - block[:, 0].sum():
            yield run


def _gather_dummies(ratings: Ratings) -> tuple[Ratings, dict[str, str]]:
    sheet = ratings.sheet
    coded, cells = _coded(sheet, ratings.other_columns), sheet.cells
    dummies: dict[str, str] = {}
    for run in _dummy_runs(coded):
        block = np.array([coded[name] for name in run])
        factor = _shared_stem(run)
        levels = np.array(run, dtype=object)
        gathered = {factor: levels[block.argmax(axis=0)]}
        if block.min() < 0:  # +1 is the left image
            right = levels[block.argmin(axis=0)]
            gathered = {f"{factor}_left": gathered[factor], f"{factor}_right": right}
        if not gathered.keys() & set(cells.columns):
            added = pd.DataFrame(gathered, cells.index)
            cells = pd.concat([cells.drop(columns=run), added], axis=1)
            dummies |= dict.fromkeys(run, factor)
            how = when(block.min() < 0, " (+1 is the left image, −1 the right)")
            said = f"Columns {listed(run)} were read as the levels of {factor}{how}."
            sheet = sheet.noting("dummy_columns", said)
    is_pairs = bool(_sided_columns(list(cells.columns))) or ratings.scores.min() < 0
    if loose := [n for n in coded if n not in dummies and coded[n].min() < 0 and is_pairs]:
        raise RatingsError(
            f"{sheet.name}: {listed(map(quoted, loose))} look like the +1/0/−1 columns of image "
            "pairs, but do not sum to zero in every row. Include a column for every level, side "
            "by side, or use NAME_left and NAME_right columns."
        )
    return replace(ratings, sheet=replace(sheet, cells=cells)), dummies
