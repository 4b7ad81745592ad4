"""The roles as they are handed out, starting with those that options and headings give."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

from readerlab.core.errors import RatingsError
from readerlab.core.mentions import mention
from readerlab.core.phrases import listed
from readerlab.ratings.inference.inquiry import OPTION_OF, Inquiry, named_in
from readerlab.ratings.mapping.entries import Role, has_one_column_twice
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.evidence import Column
from readerlab.ratings.sheets.roles import by_name, find_column, matching, name_key, role_of

LABELS: tuple[Role, ...] = ("reader", "case", "modality", "criterion", "repeat")
MOST_CONDITIONS = 50


@dataclass
class Placement:
    free: list[Column]  # those that are in none of the lists below, but for `unplaced`
    roles: dict[Role, list[Column]] = field(default_factory=dict)
    conditions: list[Column] = field(default_factory=list)
    unplaced: list[Column] = field(default_factory=list)  # they tell readings apart, but as what?
    fixed: list[Column] = field(default_factory=list)  # the analysis knows them: pairs, regions
    patients: list[Column] = field(default_factory=list)  # where one has several cases
    spent: list[Column] = field(default_factory=list)  # blinding codes that a key has opened

    def give(self, role: Role, *columns: Column) -> None:
        self.roles.setdefault(role, []).extend(columns)
        self.take(*columns)

    def move(self, to: list[Column], *columns: Column) -> None:
        to.extend(columns)
        self.take(*columns)

    def take(self, *columns: Column) -> None:
        self.free = [column for column in self.free if column not in columns]
        self.unplaced = [column for column in self.unplaced if column not in columns]

    def of(self, *roles: Role) -> list[Column]:
        return [column for role in roles for column in self.roles.get(role, ())]

    @property
    def known(self) -> list[Column]:
        return [*self.of(*LABELS), *self.conditions, *self.fixed, *self.patients]

    @property
    def has_conditions(self) -> bool:
        return bool(self.conditions) or any(c.n_levels > 1 for c in self.of("modality"))

    @property
    def row(self) -> Column | None:
        """Each row's place in its table, while that has no role."""
        return next((column for column in self.free if column.origin == "row"), None)

    @property
    def labels(self) -> list[Column]:
        """The free columns that could be a part of the design."""
        return [c for c in self.free if c.is_part or (c.is_headed and _is_a_label(c))]


def _is_a_label(column: Column) -> bool:
    name = column.name
    if column.kind in {"time", "date", "empty"}:
        return False
    if vocabulary.is_clutter(name):  # but 'Time per bed' may be a condition
        return vocabulary.is_time(name) and 1 < len(column.texts) <= 8 and column.evenness > 0.9
    if column.suggests in LABELS:
        return column.blank_share <= 0.2 and (column.scale != "fine" or column.can_label)
    if column.is_named(vocabulary.is_answer, vocabulary.is_truth_name, role_of):
        return False
    # Cases may be numbered within each site, but never within each age.
    is_measured = column.kind == "number" and len(column.texts) > 6
    if vocabulary.is_descriptor(name) and (column.origin == "key" or is_measured):
        return False
    return column.can_label and len(column.texts) > 1


def named_roles(
    source: str,
    columns: Sequence[Column],
    own_layout: Sequence[str],
    inquiry: Inquiry,
    are_all_joined: bool = True,
) -> Placement:
    """Until the keys `are_all_joined`, an option may name a column that is still to come."""
    design = Placement([column for column in columns if not inquiry.is_ignored(column.name)])
    _give_by_options(source, design, columns, inquiry, are_all_joined)
    for role in (role for role in LABELS if role not in design.roles):
        headed = {c.name: c for c in design.free if c.is_headed and c.name not in own_layout}
        found = [headed[name] for name in by_name(role, headed, inquiry.request.conditions)]
        if len(found) == 1 and not (role == "modality" and _is_outdone(found[0], design)):
            design.give(role, *found)
    # Smedby and Fredrikson's tables call patient and observer P and O.
    initials = {name_key(column.name): column for column in design.free}
    if {"p", "o"} <= initials.keys() and not design.of("case", "reader"):
        design.give("case", initials["p"])
        design.give("reader", initials["o"])
    known = [c for c in design.free if c.name in own_layout or inquiry.is_condition(c.name)]
    design.move(design.fixed, *known)
    return design


def _give_by_options(
    source: str,
    design: Placement,
    columns: Sequence[Column],
    inquiry: Inquiry,
    are_all_joined: bool,
) -> None:
    by_heading = {column.name: column for column in columns}
    names = list(by_heading)
    for role, text in inquiry.given.items():
        wanted = named_in(text, names)
        if role != "score" and (are_all_joined or all(matching(name, names) for name in wanted)):
            found = (find_column(source, name, names, mention(OPTION_OF[role])) for name in wanted)
            design.give(role, *(by_heading[name] for name in found))
    if inquiry.options.wide:
        parts = [column for column in columns if column.origin == "heading"]
        for held, part in zip(inquiry.options.wide.split("_"), parts, strict=True):
            design.give(cast(Role, held), part)
    if has_one_column_twice(design.roles):
        said = listed(mention(OPTION_OF[role], text) for role, text in inquiry.given.items())
        raise RatingsError(f"{source}: {said} give one column two roles. Name different columns.")


def _is_outdone(modality: Column, design: Placement) -> bool:
    """A column that is the same throughout yields to a name that is not."""
    has_rival = any(column.is_part and column.suggests == "modality" for column in design.free)
    return has_rival and modality.n_levels < 2
