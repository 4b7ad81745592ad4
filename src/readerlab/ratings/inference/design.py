"""The reader and the case. Readers are few and cross the cases, which are many."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from readerlab.doubts import Choice, as_list
from readerlab.errors import RatingsError
from readerlab.options import flag
from readerlab.phrases import listed, quoted
from readerlab.ratings import vocabulary
from readerlab.ratings.evidence import Column, share_told_apart, telling_apart
from readerlab.ratings.inquiry import OPTION_OF, Inquiry, named_in
from readerlab.ratings.mapping import Role
from readerlab.ratings.roles import by_name, find_column, is_patient, matching, name_key, role_of

LABELS: tuple[Role, ...] = ("reader", "case", "modality", "criterion", "repeat")
MOST_CONDITIONS = 50
_FEWEST_CASES = 8  # to be known by their number alone


@dataclass
class Design:
    """The roles so far, and the columns that have none."""

    free: list[Column]
    fixed: list[Column]  # they tell readings apart, and the analysis knows what to do with them
    patients: list[Column] = field(default_factory=list)  # where one has several cases
    spent: list[Column] = field(default_factory=list)  # image codes that a key has opened
    roles: dict[Role, list[Column]] = field(default_factory=dict)
    conditions: list[Column] = field(default_factory=list)
    unplaced: list[Column] = field(default_factory=list)  # they tell readings apart, too

    def give(self, role: Role, *columns: Column) -> None:
        self.roles.setdefault(role, []).extend(columns)
        self.take(*columns)

    def take(self, *columns: Column) -> None:
        self.free = [column for column in self.free if column not in columns]
        self.unplaced = [column for column in self.unplaced if column not in columns]

    def fix(self, *columns: Column) -> None:
        self.fixed += columns
        self.take(*columns)

    def of(self, *roles: Role) -> list[Column]:
        return [column for role in roles for column in self.roles.get(role, ())]

    @property
    def known(self) -> list[Column]:
        return [*self.of(*LABELS), *self.conditions, *self.fixed, *self.patients]

    @property
    def has_conditions(self) -> bool:
        return bool(self.conditions) or any(c.n_levels > 1 for c in self.of("modality"))

    def labels(self) -> list[Column]:
        """The free columns that could be a part of the design."""
        return [
            column
            for column in self.free
            if column.origin != "row" and (column.is_part or _is_a_label(column))
        ]


def _is_a_label(column: Column) -> bool:
    name = column.name
    if vocabulary.is_clutter(name) or column.kind in {"time", "date", "empty"}:
        return False
    if column.suggests in LABELS:
        return column.blank_share <= 0.2 and (column.scale != "fine" or column.can_label)
    is_other = vocabulary.is_answer(name) or vocabulary.is_truth_name(name) or role_of(name)
    is_other = is_other or (
        vocabulary.is_descriptor(name)
        and (column.origin == "key" or (column.kind == "number" and len(column.texts) > 6))
    )
    return not is_other and column.can_label and len(column.texts) > 1


def named_roles(
    source: str,
    columns: Sequence[Column],
    own_layout: Sequence[str],
    inquiry: Inquiry,
    is_final: bool = True,
) -> Design:
    """Those that the options and the usual headings give."""
    by_heading = {column.name: column for column in columns}
    design = Design([c for c in columns if not inquiry.is_ignored(c.name)], [])
    for role, text in inquiry.given.items():
        names = list(by_heading)
        is_in_a_key = not is_final and not all(matching(n, names) for n in named_in(text, names))
        if role != "score" and not is_in_a_key:
            found = [
                find_column(source, n, names, flag(OPTION_OF[role])) for n in named_in(text, names)
            ]
            design.give(role, *(by_heading[name] for name in found))
    if inquiry.options.wide:
        parts = [column for column in columns if column.origin == "heading"]
        for held, part in zip(inquiry.options.wide.split("_"), parts, strict=True):
            design.give(held, part)  # type: ignore[arg-type]
    # Cases that are numbered anew under each condition are named by that too.
    given = [c for role, own in design.roles.items() for c in (own[:1] if role == "case" else own)]
    if len(set(given)) < len(given):
        said = listed(f"{flag(OPTION_OF[role])} {text}" for role, text in inquiry.given.items())
        raise RatingsError(f"{source}: {said} give one column two roles. Name different columns.")
    for role in (role for role in LABELS if role not in design.roles):
        names = [
            c.name
            for c in design.free
            if c.origin in {"column", "key"} and c.name not in own_layout
        ]
        found = [by_heading[name] for name in by_name(role, names, inquiry.request.conditions)]
        if len(found) == 1 and not _is_outdone(found[0], role, design):
            design.give(role, *found)
    # Smedby and Fredrikson's tables call patient and observer P and O.
    initials = {name_key(column.name): column for column in design.free}
    if {"p", "o"} <= initials.keys() and not design.of("case", "reader"):
        design.give("case", initials["p"])
        design.give("reader", initials["o"])
    design.fixed = [c for c in design.free if c.name in own_layout or inquiry.is_condition(c.name)]
    design.take(*design.fixed)
    return design


def _is_outdone(column: Column, role: Role, design: Design) -> bool:
    """A column that is the same throughout yields to a name that is not."""
    rivals = [c for c in design.free if c.is_part and c.suggests == role and c.n_levels > 1]
    return role == "modality" and bool(rivals) and column.n_levels < 2


def find_reader_and_case(design: Design, inquiry: Inquiry, is_unique: bool) -> None:
    """Where readings need not be unique, as trials and marks are not, only names are evidence."""
    if not design.free and inquiry.request.purpose != "trials":
        return
    if "reader" not in design.roles:
        _find_reader(design, inquiry, is_unique)
    if "case" not in design.roles:
        _find_named_case(design, inquiry, is_unique)
    if not is_unique:
        parts = [column for column in design.free if column.is_part]
        design.unplaced = [c for c in parts if not _follows_from_known(c, design, parts)]
        return
    if "case" in design.roles:
        _open_image_codes(design)
        if (
            inquiry.request.purpose != "table"
        ):  # the analysis takes them as clusters, or says why not
            design.patients = [column for column in design.free if is_patient(column.name)]
            design.take(*design.patients)
        few = [c for c in design.labels() if c.is_part or c.n_levels <= MOST_CONDITIONS]
        design.unplaced = telling_apart(design.known, few)
    elif inquiry.request.has_formula and all(c.origin == "column" for c in design.free):
        return  # the formula says what the model has, and it can do without cases
    else:
        _find_case_by_number(design, inquiry)
    rows = [column for column in design.free if column.origin == "row"]
    if (
        rows
        and "reader" not in design.roles
        and any(c.origin == "heading" for c in design.of("case"))
    ):
        # A form's export: each row is one reader's.
        own = [c for c in design.unplaced if c.origin == "column" and c.is_same_as(rows[0])]
        if own or not (
            design.unplaced
            and share_told_apart([*design.known, *design.unplaced], len(rows[0].cells)) > 0.9
        ):
            if all(c.origin != "name" for c in [*design.free, *design.known]):
                design.give("reader", *(own or rows))
            else:
                design.unplaced += [] if own else rows


def _follows_from_known(part: Column, design: Design, parts: list[Column]) -> bool:
    earlier = parts[: parts.index(part)]
    return part.is_constant_within(*design.of("reader", "modality", "criterion"), *earlier)


def _find_reader(design: Design, inquiry: Inquiry, is_unique: bool) -> None:
    found = [c for c in design.labels() if c.suggests == "reader"]
    # In psychophysics a subject is the one who looks, and not the one who was imaged.
    if not found and inquiry.request.purpose == "trials":
        lookers = [
            c
            for c in [*design.free, *design.of("case")]
            if _is_subject(c) and not inquiry.role_given_to(c.name)
        ]
        if lookers and lookers[0] in design.of("case"):
            del design.roles["case"]
        found = lookers[:1]
    if len(found) > 1:
        found = [c for c in found if not _is_subject(c)] or found
        found = [c for c in found if c.n_levels > 1] or found[:1]
        found.sort(key=lambda c: (-c.n_levels, not role_of(c.name), c.is_part))
        # The likes of 'senior' and 'junior' are groups of readers.
        found = [found[0], *(c for c in found[1:] if not c.is_constant_within(found[0]))]
    is_one_name = (
        len({c.origin for c in found}) == 1
        and all(c.is_part for c in found)
        and (sum(any(map(vocabulary.names_a_reader, c.labels)) for c in found) < 2)
    )
    if len(found) > 1 and not is_one_name:
        _ask_which("reader", found, inquiry)
        design.take(*found[1:])
        found = found[:1]
    if found and _is_subject(found[0]) and is_unique and not design.of("case"):
        others = [c.n_levels for c in design.labels() if c is not found[0]]
        if found[0].n_levels > max(others, default=0):
            return  # the most numerous label: it may be the patient
    if found:
        design.give("reader", *found)


def _is_subject(column: Column) -> bool:
    return bool(
        re.fullmatch(r"(participant|subject)s?(id|no|nr|number|code)?", name_key(column.name))
    )


def _ask_which(role: Role, found: Sequence[Column], inquiry: Inquiry) -> None:
    choices = [Choice(quoted(c.name), {OPTION_OF[role]: as_list([c.name])}) for c in found[:6]]
    if len(found) == 2:
        choices.append(Choice("Both together", {OPTION_OF[role]: as_list(c.name for c in found)}))
    question = f"{listed(quoted(c.name) for c in found)} could each be the {role}. Which is it?"
    inquiry.ask(role, question, found[:6], choices)


def _find_named_case(design: Design, inquiry: Inquiry, is_unique: bool) -> None:
    found = [
        c for c in design.free if c.origin != "row" and role_of(c.name) == "case" and not c.is_part
    ]
    if is_unique or not found:
        parts = [c for c in design.free if c.is_part and c.suggests == "case"]
        rows = [c for c in design.free if c.origin == "row" and c.suggests == "case"]  # a key's
        found = (
            rows
            or found
            or parts
            or [c for c in design.labels() if c.suggests == "case" and is_unique]
        )
    found = sorted(
        (c for c in found if c.n_levels > 1 or len(found) == 1), key=lambda c: -c.n_levels
    )
    if len(found) > 1:
        # Of a patient and the patient's images, the image; unless the patient tells them apart.
        length = len(found[0].cells)
        found = [found[0], *(c for c in found[1:] if not c.is_constant_within(found[0]))]
        found = [c for c in found if share_told_apart([c], length) < 1] or found
        if len(found) == 2 and "reader" not in design.roles and _is_subject(found[1]):
            design.give("reader", found.pop())
        if len(found) > 1:
            _ask_which("case", found, inquiry)
            design.give("case", *found)
            return
    if found:
        design.give("case", found[0])


def _open_image_codes(design: Design) -> None:
    """A code for each image, as in a blinded study, stands for a patient under a condition."""
    code = design.roles["case"][0]
    others = [c for c in design.labels() if c.origin == "key" or role_of(c.name) == "case"]
    if (
        len(design.roles["case"]) > 1
        or not others
        or (name_key(code.name) == "case" and all(c.origin != "key" for c in others))
    ):
        return
    within = [
        c
        for c in [*design.labels(), *design.of("modality"), *design.fixed]
        if 1 < c.n_levels < code.n_levels
        and c.mostly_follows(code)
        and not vocabulary.is_descriptor(c.name)
    ]
    modality = design.of("modality")
    if any(c not in within and c.n_levels > 1 for c in modality):
        return
    patients = [c for c in within if c in others and c.suggests in {"case", None}]
    for patient in sorted(patients, key=lambda c: (c.suggests != "case", -c.n_levels)):
        rest = [
            c for c in within if c.n_levels <= MOST_CONDITIONS and not c.is_constant_within(patient)
        ]
        if patient.suggests == "case" and not modality:
            rest = [
                c
                for c in rest
                if c.suggests == "modality" or c.origin == "key" or c in design.fixed
            ]
        is_many = patient.suggests == "case" or all(
            patient.n_levels >= 2 * c.n_levels for c in rest
        )
        if rest and is_many and code.mostly_follows(patient, *rest):
            design.roles["case"] = []
            design.give("case", patient)
            design.spent.append(code)
            return


def _find_case_by_number(design: Design, inquiry: Inquiry) -> None:
    labels, rows = design.labels(), [c for c in design.free if c.origin == "row"]
    if not labels and not rows:
        return
    length = len([*labels, *rows][0].cells)
    design.unplaced = telling_apart(design.known, labels)
    is_form = any(vocabulary.is_form_stamp(column.name) for column in design.free)
    unknown = sorted(
        (c for c in design.unplaced if c.suggests is None or _is_subject(c)),
        key=lambda c: -c.n_levels,
    )
    headings = [c for c in unknown if c.origin == "heading"]
    if (
        is_form
        and headings
        and headings[0].n_levels >= max([_FEWEST_CASES, *(2 * c.n_levels for c in headings[1:])])
    ):
        design.give("case", headings[0])
    elif rows and share_told_apart([*design.known, *design.unplaced], length) < 0.9:
        design.unplaced = telling_apart([*design.known, *rows], [c for c in labels if c.is_part])
        has_cases_across = "reader" in design.roles and design.roles["reader"][0].origin == "column"
        if not has_cases_across:
            _ask_if_shuffled(design, rows[0], inquiry)
            design.give("case", *rows)
    elif unknown:
        most, *rest = unknown
        is_clear = most.n_levels >= max([_FEWEST_CASES, *(2 * c.n_levels for c in rest)])
        if _is_subject(most) and "reader" not in design.roles and not rows:
            is_clear = False
        if is_clear and (not most.is_part or "reader" in design.roles):
            _ask_if_replaceable(design, most, inquiry)
            design.give("case", most)


def _ask_if_shuffled(design: Design, row: Column, inquiry: Inquiry) -> None:
    about_cases = [
        c
        for c in [*design.of("modality"), *design.free]
        if c.origin == "column"
        and len(c.texts) > 1
        and not any(c.is_constant_within(p) for p in design.known + design.unplaced if p.is_part)
        if c in design.of("modality")
        or role_of(c.name) == "truth"
        or (c.kind in {"text", "number"} and c.n_levels > 5 and _is_in_each_table(c, design))
    ]
    if shuffled := [column for column in about_cases if not column.mostly_follows(row)]:
        inquiry.ask(
            "case",
            f"No column is named as the case, and the rows seem to be in different orders, as "
            f"{quoted(shuffled[0].name)} differs between the tables. What names the cases?",
            shuffled[:3],
            [
                Choice(quoted(shuffled[0].name), {"case": as_list([shuffled[0].name])}),
                Choice("The rows are in one order", {"case": row.name}),
            ],
        )


def _is_in_each_table(column: Column, design: Design) -> bool:
    tables = [c for c in design.known + design.unplaced if c.origin == "name"]
    length = len(column.cells)
    n_tables = share_told_apart(tables, length) * length
    return share_told_apart([column, *tables], length) * length > 0.95 * n_tables * column.n_levels


def _ask_if_replaceable(design: Design, case: Column, inquiry: Inquiry) -> None:
    """The order of reading tells a reader's readings apart as well as the case does."""
    rest = [c for c in [*design.known, *design.unplaced] if c is not case]
    rivals = [
        c
        for c in design.labels()
        if c not in design.unplaced and c.kind == case.kind and c.n_levels == case.n_levels
        if not (vocabulary.is_counter_name(c.name) or c.is_same_as(case))
        if share_told_apart([*rest, c], len(c.cells)) > 0.95
    ]
    if rivals:
        _ask_which("case", [case, *rivals], inquiry)
