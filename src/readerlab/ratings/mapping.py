"""How a study's files become the ratings table. Plain data, which a person or a form can edit."""

from dataclasses import MISSING, dataclass, field, fields, is_dataclass, replace
from typing import Any, ClassVar, Literal

from readerlab.core.options import split_names
from readerlab.ratings.options import Decimal, ReadOptions

Role = Literal[
    "reader",
    "case",
    "modality",
    "criterion",
    "repeat",
    "truth",
    "score",
    "correct",
    "right_answer",
    "seconds",
    "patient",
]
Roles = dict[Role, tuple[str, ...]]  # several columns together make one label
ROW = "row"  # a column that every table has: a row's place below the header


class _Strict:
    __pydantic_config__: ClassVar[dict[str, Any]] = {
        "extra": "forbid",
        "coerce_numbers_to_str": True,
    }


@dataclass(frozen=True)
class Table(_Strict):
    """Where one table lies."""

    file: str = ""  # below the folder that was given; empty for the only file
    sheet: str = ""
    header: tuple[int, ...] = (1,)  # the rows that hold the headings
    skip: dict[str, str] = field(default_factory=dict)  # row number -> its first cell, as a check
    labels: dict[str, str] = field(default_factory=dict)  # new columns, from its name
    blocks: dict[str, dict[str, str]] = field(default_factory=dict)  # a title's row -> likewise
    rename: dict[str, str] = field(default_factory=dict)  # to the other tables' headings


@dataclass(frozen=True)
class Key(_Strict):
    """Tables that say more about the cases: the truth, a blinding key or an answer key."""

    tables: tuple[Table, ...]
    on: dict[str, str]  # its column -> the ratings' column with the same labels
    take: dict[str, str]  # its column -> that column's name among the ratings
    loosely: bool = False  # '7' matches 'Case 007'
    unmatched: Literal["stop", "leave out", "keep"] = "stop"  # readings that it has no row for


@dataclass(frozen=True)
class Pick(_Strict):
    """Each reading takes its value from the column that its label stands for."""

    by: str  # the column of those labels
    into: str  # the new column
    columns: dict[str, str]


@dataclass(frozen=True)
class Mapping(_Strict):
    tables: tuple[Table, ...]
    roles: Roles
    conditions: tuple[str, ...] = ()  # besides the modality
    unused: tuple[str, ...] = ()  # columns that no analysis may take for a condition
    ignored: tuple[str, ...] = ()  # columns that no analysis sees
    fill_down: tuple[str, ...] = ()  # columns in which a blank repeats the label above it
    scores: dict[str, dict[str, str]] = field(default_factory=dict)  # heading -> the labels in it
    keys: tuple[Key, ...] = ()
    split: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)  # column -> likewise
    truth_rows: tuple[str, ...] = ()  # the 'readers' whose scores are the truth
    pick: Pick | None = None
    leave_out: dict[str, tuple[str, ...]] = field(default_factory=dict)  # column -> labels
    grades: dict[str, str] = field(default_factory=dict)  # a score as written -> its number
    categories: bool = False  # the scores are words with no order
    scale: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    recode: tuple[str, ...] = ()
    decimal: Decimal | None = None
    encoding: str | None = None
    doubts: tuple[str, ...] = ()  # while there are any, this is a draft
    format: Literal[1] = 1

    @property
    def all_tables(self) -> list[Table]:
        return [*self.tables, *(table for key in self.keys for table in key.tables)]

    @property
    def names(self) -> list[str]:
        """Of the columns that it uses."""
        of_roles = [name for own in self.roles.values() for name in own]
        joined_on = [name for key in self.keys for name in key.on.values()]
        return [
            *of_roles,
            *self.conditions,
            *(self.pick.columns.values() if self.pick else ()),
            *joined_on,
        ]

    @property
    def parts(self) -> set[str]:
        """The columns that it makes from names, titles and headings."""
        labels = [*(table.labels for table in self.tables), *self.scores.values()]
        labels += [own for table in self.tables for own in table.blocks.values()]
        labels += [own for names in self.split.values() for own in names.values()]
        return {part for own in labels for part in own}

    @property
    def files(self) -> set[str]:
        return {table.file for table in self.all_tables}

    def with_options(self, options: ReadOptions) -> "Mapping":
        """With those that say how cells are read."""
        return replace(
            self,
            scale=tuple(split_names(options.scale)),
            missing=tuple(split_names(options.missing)),
            recode=tuple(split_names(options.recode)),
            decimal=options.decimal,
            encoding=options.encoding,
        )


def has_one_column_twice(roles: dict[Role, list[Any]]) -> bool:
    """Cases that are numbered anew under each condition may be named by that too."""
    kept = {role: own[:1] if role == "case" else own for role, own in roles.items()}
    single = [each for role, own in kept.items() if role != "patient" for each in own]
    return len(set(single)) < len(single)


def as_plain(value: Any) -> Any:
    """Dicts, lists, text and numbers, less whatever has its default."""
    if is_dataclass(value):
        return {
            each.name: as_plain(own)
            for each in fields(value)
            if (own := getattr(value, each.name)) != each.default or each.name in _ALWAYS
            if own != {} or each.default_factory is MISSING
        }
    if isinstance(value, dict):
        return {key: as_plain(item) for key, item in value.items()}
    return [as_plain(item) for item in value] if isinstance(value, tuple) else value


_ALWAYS = {"format", "header"}
