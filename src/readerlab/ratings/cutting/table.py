"""Where a table lies in a file, as a mapping says it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd

from readerlab.numerics.arrays import IntArray

ROW = "row"  # a column that every table has: a row's place below the header
Labels = dict[str, dict[str, str]]  # a heading, a title or a name -> new column -> its label there


class Strict:
    """A part of a mapping. A misspelt entry is refused."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "coerce_numbers_to_str": True}


@dataclass(frozen=True)
class Table(Strict):
    """Where one table lies."""

    file: str = ""  # below the folder that was given; empty for the only file
    sheet: str = ""
    header: tuple[int, ...] = (1,)  # the rows that hold the headings
    skip: dict[str, str] = field(default_factory=dict)  # row number -> its first cell, as a check
    labels: dict[str, str] = field(default_factory=dict)  # new columns, from its name
    blocks: Labels = field(default_factory=dict)  # by the row of each title
    rename: dict[str, str] = field(default_factory=dict)  # to the other tables' headings


def parts_of(labels: Iterable[dict[str, str]]) -> list[str]:
    """The new columns that these labels go into."""
    return list(dict.fromkeys(part for own in labels for part in own))


def label_columns(
    parts: Iterable[str], labels: Collection[dict[str, str]], codes: IntArray
) -> dict[str, Any]:
    """Those columns, for rows whose `codes` say which of the labels are theirs."""
    return {part: pd.Categorical([own.get(part, "") for own in labels])[codes] for part in parts}
