"""The ratings table: one row per reading, with checked labels and a numeric score."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from readerlab.errors import RatingsError
from readerlab.numerics.arrays import BoolArray, FloatArray
from readerlab.options import ReadOptions
from readerlab.phrases import counted, listed, quoted
from readerlab.ratings import cells
from readerlab.ratings.numbers import column_numbers
from readerlab.ratings.scores import Scale
from readerlab.ratings.sheet import Sheet


@dataclass(frozen=True)
class Ratings:
    """Readings that have a score.

    `frame` has `score` and, where the file has them, the categorical columns `reader`, `case`,
    `modality` and `criterion`. Other columns stay raw in `sheet`, row for row, until an
    analysis asks for them as labels or as numbers.
    """

    frame: pd.DataFrame
    sheet: Sheet
    roles: Mapping[str, str]  # role -> the file's own heading
    scale: Scale | None
    options: ReadOptions

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def scores(self) -> FloatArray:
        return self.frame["score"].to_numpy()

    @property
    def other_columns(self) -> list[str]:
        return [name for name in self.sheet.cells.columns if name not in self.roles.values()]

    @property
    def checksum(self) -> str:
        if self.sheet.checksum:
            return self.sheet.checksum
        rest = self.sheet.cells.columns.drop([self.roles[role] for role in self.frame.columns])
        by_row = pd.util.hash_pandas_object(self.frame, index=False)
        digest = hashlib.sha256(by_row.to_numpy().tobytes())
        for name in rest:
            codes, texts = cells.distinct_texts(self.sheet.cells[name])
            digest.update(codes.astype("<i8").tobytes() + repr(texts).encode())
        return digest.hexdigest()

    def role(self, role: str, otherwise: str = "all") -> pd.Categorical:
        """A role's labels, or one label throughout where the file has no such column."""
        if role in self.frame:
            return pd.Categorical(self.frame[role])
        return pd.Categorical.from_codes(
            np.zeros(len(self), dtype=int), pd.Index([otherwise], dtype=object)
        )

    def require(self, role: str, remedy: str = "") -> None:
        if role not in self.roles:
            raise missing_column(self.sheet, role, remedy)

    def labels(self, column: str) -> pd.Categorical:
        for role, heading in self.roles.items():
            if heading == column and role != "score" and role in self.frame:
                return self.role(role)
        return checked_labels(self.sheet, column)

    def numbers(self, column: str) -> FloatArray:
        values = column_numbers(self.sheet, column, self.options.decimal)
        wrong = np.flatnonzero(np.isnan(values))
        if len(wrong):
            text = cells.cell_text(self.sheet.cells[column].iloc[wrong[0]])
            raise RatingsError(
                f"{self.sheet.place(*wrong)}: column {quoted(column)} needs a number for every "
                f"reading, and has {quoted(text) if text else 'a blank'}. Correct it or remove the "
                f"reading. If the column holds labels, write C({column}) in --formula."
            )
        return values

    def keeping(self, rows: BoolArray) -> "Ratings":
        frame = self.frame[rows].copy()
        for role in frame.columns.drop("score"):
            frame[role] = frame[role].cat.remove_unused_categories()
        return replace(self, frame=frame, sheet=self.sheet.keeping(rows))

    def noting(self, code: str, message: str, caution: bool = False) -> "Ratings":
        return replace(self, sheet=self.sheet.noting(code, message, caution))


def missing_column(sheet: Sheet, role: str, remedy: str = "") -> RatingsError:
    names = listed(map(quoted, sheet.cells.columns), most=30)
    return RatingsError(
        f"{sheet.name} has no {role} column that readerlab recognises; it has {names}. "
        f"Name the column with --{role}. {remedy}".rstrip()
    )


def checked_labels(sheet: Sheet, column: str) -> pd.Categorical:
    found = cells.labels(sheet.cells[column])
    blank = np.flatnonzero(found.codes < 0)
    if len(blank):
        raise RatingsError(
            f"{sheet.place(*blank)}: there is a score but column {quoted(column)} is blank. "
            "Fill it in on every row, or remove the row if it is not a reading."
        )
    folded = [unicodedata.normalize("NFKC", level).casefold() for level in found.categories]
    if twins := _first_twins([level.rstrip(".,;") for level in folded]):
        is_case = folded[twins[0]] == folded[twins[1]]
        first, second = (quoted(found.categories[twin]) for twin in twins)
        raise RatingsError(
            f"{sheet.place(*(int(np.argmax(found.codes == twin)) for twin in twins))}: in column "
            f"{quoted(column)}, {first} and {second} differ only in "
            f"{'letter case' if is_case else 'punctuation'}. Spell them alike if they are one "
            "label; otherwise rename one."
        )
    return found


def noting_lookalikes(ratings: Ratings) -> Ratings:
    """Point at likely typos: '07' beside '7', 'R 1' beside 'R1', or a label used only once."""
    for role in ratings.frame.columns.drop("score"):
        levels = ratings.role(role).categories
        stripped = [re.sub(r" |(?<![\d.])0+(?=\d)|\.0$", "", level) for level in levels]
        if twins := _first_twins(stripped):
            ratings = ratings.noting(
                "similar_labels",
                f"In column {quoted(ratings.roles[role])}, {listed(map(quoted, levels[twins]))} "
                "were taken as different labels. If they are one, spell them alike.",
                caution=True,
            )
        counts = np.bincount(ratings.role(role).codes)
        is_rare = (counts == 1) & (counts.mean() >= 5)
        if 0 < is_rare.sum() <= max(1, len(counts) // 20):
            rows = np.flatnonzero(is_rare[ratings.role(role).codes])
            ratings = ratings.noting(
                "rare_label",
                f"The {role} {listed(map(quoted, levels[is_rare]))} has only one reading "
                f"({ratings.sheet.place(*rows)}). If that is a typo, correct it.",
                caution=True,
            )
    return ratings


def _first_twins(keys: Sequence[str]) -> list[int]:
    seen: dict[str, int] = {}
    for index, key in enumerate(keys):
        if seen.setdefault(key, index) != index:
            return [seen[key], index]
    return []


def noting_unused_columns(ratings: Ratings, used: Sequence[str]) -> Ratings:
    unused = [name for name in ratings.sheet.cells.columns if name not in used]
    if not unused:
        return ratings
    return ratings.noting(
        "unused_columns",
        f"Not used: {counted(len(unused), 'column')}, {listed(map(quoted, unused))}.",
    )
