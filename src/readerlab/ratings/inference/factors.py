"""What else tells readings apart: conditions, criteria, repeats, or readers with no such name."""

import re
from collections.abc import Iterator
from itertools import product

from readerlab.doubts import Choice, as_list, ignoring
from readerlab.phrases import listed, quoted
from readerlab.ratings import vocabulary
from readerlab.ratings.evidence import Column
from readerlab.ratings.inference.design import MOST_CONDITIONS, Design
from readerlab.ratings.inquiry import OPTION_OF, Inquiry
from readerlab.ratings.layouts.headings import shape
from readerlab.ratings.mapping import Role

_MOST_CHOICES = 12
_FEW = 6
_NOUNS: dict[Role, str] = {
    "reader": "the reader",
    "case": "the case",
    "modality": "a modality",
    "criterion": "the criterion",
    "repeat": "a repeat of the same reading",
}


def place_factors(design: Design, score: Column, inquiry: Inquiry, is_detection: bool) -> None:
    for column in list(design.unplaced):
        if column.suggests == "modality":
            _take_as_condition(design, column)
        elif column.suggests == "criterion" and "criterion" not in design.roles:
            design.give("criterion", column)
        elif _is_plainly_a_repeat(column) and "repeat" not in design.roles:
            design.give("repeat", column)
    _place_unpaired(design, inquiry, is_detection)
    if len(design.unplaced) == 1 and "reader" not in design.roles and "case" in design.roles:
        if _is_the_reader(design.unplaced[0], design, inquiry):
            design.give("reader", *design.unplaced)
    elif "reader" in design.roles and (
        "case" in design.roles or inquiry.request.purpose == "grading"
    ):
        is_plain = all(c.origin == "column" for c in [*design.known, *design.unplaced])
        for column in list(design.unplaced) if is_plain or len(design.unplaced) == 1 else ():
            if column.origin == "heading" and not is_detection and len(score.texts) <= 2:
                continue  # these may be a choice and its key
            _place_by_elimination(column, design, is_detection, is_plain)
    if design.unplaced:
        _ask(design, inquiry)
    if design.conditions and not is_detection and not design.of("modality"):
        _add_image_labels(design)
    # An analysis of detection has one factor, and a label from a name has no heading of its own.
    conditions = design.conditions
    if conditions and (
        (is_detection and not inquiry.request.conditions)
        or any(
            c.is_part or _has_no_heading(c) or vocabulary.is_counter_name(c.name)
            for c in conditions
        )
    ):
        design.conditions = []
        design.give("modality", *conditions)


def _add_image_labels(design: Design) -> None:
    """Where each reconstruction has doses of its own, the doses alone tell the images apart."""
    case, setting = design.of("case"), list(design.conditions)
    for column in (
        design.labels() if case and any(c.n_levels > 1 for c in design.of("reader")) else ()
    ):
        is_label = column.kind == "text" and column.origin == "column" and not column.blank_share
        if (
            is_label
            and column.n_levels <= MOST_CONDITIONS
            and column.is_constant_within(*case, *setting)
        ):
            is_its_own = not column.is_constant_within(*case) and not all(
                c.is_constant_within(column) for c in setting
            )
            if is_its_own and not vocabulary.is_counter_name(column.name):
                design.conditions.insert(0, column)
                design.take(column)


def _take_as_condition(design: Design, column: Column) -> None:
    design.conditions.append(column)
    design.take(column)


def _has_no_heading(column: Column) -> bool:
    return bool(re.fullmatch(r"column\d+|Unnamed: \d+", column.name))


def _is_plainly_a_repeat(column: Column) -> bool:
    """A session may be a repeat, or reading without an aid and then with it."""
    said = vocabulary.words(" ".join([column.name, column.context, *column.labels[:9]]))
    return column.suggests == "repeat" and bool({"rep", "repeat", "repetition"} & set(said))


def _may_be_the_same_readings(column: Column) -> bool:
    """As sessions and copies of a file are."""
    is_copy = column.origin == "name" and (
        vocabulary.are_versions(column.labels) or "plain" in column.labels
    )
    return column.suggests == "repeat" or is_copy


def _is_the_reader(column: Column, design: Design, inquiry: Inquiry) -> bool:
    if _may_be_the_same_readings(column) or column.suggests or column.origin == "row":
        return False
    has_conditions = design.has_conditions or bool(inquiry.request.conditions)
    is_several = column.n_levels > 2
    if inquiry.request.purpose == "agreement" and column.kind == "text":
        return column.origin != "heading" or not has_conditions
    if column.origin == "heading":
        # Criteria in columns look just like readers, unless the study can have no more of them.
        is_no_criterion = bool(design.of("criterion", "truth", "right_answer"))
        if has_conditions and is_no_criterion and vocabulary.are_names(column.labels):
            return True
        return (is_several or has_conditions) and vocabulary.are_initials(column.labels)
    if not has_conditions and (not is_several or inquiry.request.purpose == "grading"):
        return False
    if column.origin == "name":
        return column.n_levels <= MOST_CONDITIONS and (
            column.kind == "text" or (has_conditions and is_several)
        )
    is_coded = column.kind == "text" and len(set(map(shape, column.labels))) == 1
    return vocabulary.are_names(column.labels) or (is_coded and is_several and has_conditions)


def _place_by_elimination(
    column: Column, design: Design, is_detection: bool, is_plain: bool
) -> None:
    """With the reader and the case known. In a plain long table, each such column is a condition."""
    if _may_be_the_same_readings(column) or column.suggests:
        return
    is_first = not design.has_conditions
    if is_detection:
        truth, case = design.of("truth"), design.of("case")
        has_one_truth = all(each.mostly_follows(*case) for each in truth)
        if (
            is_first
            and len(design.unplaced) == 1
            and has_one_truth
            and column.kind == "text"
            and not vocabulary.are_body_parts(column.name, column.labels)
        ):
            _take_as_condition(design, column)
    elif column.origin == "heading":
        if not is_first and "criterion" not in design.roles and column.kind == "text":
            design.give("criterion", column)
    elif _has_no_heading(column):
        if is_first and len(design.unplaced) == 1 and column.kind == "text":
            _take_as_condition(design, column)
    elif not column.is_part and (is_first or is_plain):
        _take_as_condition(design, column)


def _place_unpaired(design: Design, inquiry: Inquiry, is_detection: bool) -> None:
    """Labels that no reading needs to be told apart, as where each case has one condition."""
    if "case" not in design.roles:
        return
    spare = [
        c for c in design.labels() if c not in design.unplaced and 1 < c.n_levels <= MOST_CONDITIONS
    ]
    spare = [
        c
        for c in spare
        if not inquiry.is_mentioned(c.name) and not vocabulary.is_descriptor(c.name)
    ]
    spare = [
        c
        for c in spare
        if c.is_part or (c.kind == "text" and not vocabulary.is_counter_name(c.name))
    ]
    known, case = [*design.known, *design.unplaced], design.of("case")
    spare = [
        c
        for c in spare
        if c.suggests != "case" and not any(c.is_constant_within(k) for k in known if k not in case)
    ]
    if "reader" not in design.roles and not design.unplaced:
        design.unplaced += [
            c
            for c in spare
            if c.suggests is None
            and (
                c.origin == "name"
                or (vocabulary.are_names(c.labels) and not c.is_constant_within(*case))
            )
        ][:1]
        if design.unplaced and design.unplaced[0].is_constant_within(*case):
            _ask(design, inquiry, may_be_idle=True)
            return
    if design.has_conditions or design.fixed or design.unplaced:
        return
    is_for_grading = not is_detection and inquiry.request.purpose != "agreement"
    named = [
        c
        for c in spare
        if c.suggests == "modality"
        and (c.is_part or is_for_grading or not c.is_constant_within(*case))
    ]
    if len(named) == 1:
        _take_as_condition(design, named[0])
    elif unknown := named or [
        c for c in spare if c.n_levels <= _FEW and (c.is_part or is_for_grading)
    ]:
        if inquiry.request.purpose in {"any", "table"} or any(column.is_part for column in unknown):
            inquiry.ask(
                "modality",
                f"Does {listed((quoted(c.name) for c in unknown), 'or')} hold imaging conditions "
                "that are to be compared?",
                unknown[:_FEW],
                [
                    *(
                        Choice(f"Yes, {quoted(c.name)}", {"modality": as_list([c.name])})
                        for c in unknown[:_FEW]
                    ),
                    ignoring((column.name for column in unknown), "No"),
                ],
            )


def _ask(design: Design, inquiry: Inquiry, may_be_idle: bool = False) -> None:
    unplaced = design.unplaced[:5]
    lacking = [role for role in ("reader", "case") if role not in design.roles]
    if not (design.has_conditions or inquiry.request.conditions) or len(unplaced) > len(lacking):
        lacking.append("modality")
    names = listed(map(_described, unplaced))
    question = f"What {'does' if len(unplaced) == 1 else 'do'} {names} stand for?"
    if 1 < len(lacking) <= len(unplaced):
        question = f"Of {names}, {listed(f'which is the {role}' for role in lacking)}?"
    ranked = sorted(_castings(design, unplaced, inquiry), key=lambda found: found[0])
    choices = [
        choice
        for cost, choice in ranked
        if cost <= ranked[0][0] + (2 if len(unplaced) == 1 else 0.5)
    ][:_MOST_CHOICES]
    if may_be_idle:
        choices = [*choices[:2], ignoring((c.name for c in unplaced), "It stands for nothing")]
    elif len(unplaced) == 1 and unplaced[0].origin == "name" and unplaced[0].n_levels <= 4:
        choices += _only_one_of(unplaced[0])
    case = design.of("case")
    if case and case[0].kind == "number" and all(c.origin == "name" for c in unplaced):
        choices += _own_cases(design, unplaced)
    if len(unplaced) > 1:
        choices.append(
            Choice("For anything else, there are also --criterion-column and --repeat-column", {})
        )
    inquiry.ask("roles", question, unplaced, choices)
    design.fixed += design.unplaced
    design.take(*design.unplaced)


def _own_cases(design: Design, unplaced: list[Column]) -> Iterator[Choice]:
    """Case numbers may start again in each file."""
    reader, conditions = design.of("reader"), [*design.of("modality"), *design.conditions]
    if reader and any(column.origin == "name" for column in conditions):
        named = {
            "case": [*design.of("case"), *unplaced, *conditions, *reader],
            "reader": reader,
            "modality": conditions,
        }
        options = {role: as_list(column.name for column in own) for role, own in named.items()}
        yield Choice("Every table has cases of its own, although their numbers recur", options)


def _only_one_of(part: Column) -> Iterator[Choice]:
    for label in part.labels:
        if part.name == "sheet":
            yield Choice(f"Only {quoted(label)} counts", {"sheet": as_list([label])})
        elif part.name in {"file", "folder"}:
            yield Choice(f"If only {quoted(label)} counts, give that {part.name} alone", {})


def _described(column: Column) -> str:
    if column.is_part:
        place, number = re.split(r"(\d*)(?:_part)?$", column.name)[:2]
        names = "headings" if place == "heading" else f"{place} names"
        return f"part {number} of the {names}" if number else f"the label in the {names}"
    if column.origin == "row" or _has_no_heading(column):
        return "the row" if column.origin == "row" else quoted(column.name)
    return f"column {quoted(column.name)}"


def _castings(
    design: Design, unplaced: list[Column], inquiry: Inquiry
) -> Iterator[tuple[float, Choice]]:
    """Each way to give the columns roles, with how unusual it is."""
    costs: dict[Role, float] = {"modality": 1, "criterion": 1, "repeat": 2, "case": 2}
    costs = {
        role: cost
        for role, cost in costs.items()
        if role in {"modality", "case"} or role not in design.roles
    }
    lacking = [role for role in ("reader", "case") if role not in design.roles]
    has_conditions = design.has_conditions or bool(inquiry.request.conditions)
    most = max(column.n_levels for column in unplaced)
    for roles in product(dict.fromkeys([*lacking, *costs]), repeat=len(unplaced)):
        cast = list(zip(unplaced, roles, strict=True))
        if any(roles.count(role) > 1 for role in ("reader", "criterion", "repeat")):
            continue
        if any(role == "repeat" and not vocabulary.have_an_order(c.labels) for c, role in cast):
            continue
        cost = sum(0 if role in lacking else costs[role] for role in roles)
        cost += 2 * (len(unplaced) > 1) * sum(role not in roles for role in lacking)
        cost -= not has_conditions and "modality" in roles
        cost += sum(role == "case" and role in lacking and c.n_levels < most for c, role in cast)
        cost -= sum(role == c.suggests for c, role in cast)
        options = {}
        for role in dict.fromkeys(roles):
            had = [*design.of(role), *(design.conditions if role == "modality" else ())]
            own = [column for column, its in cast if its == role]
            options[OPTION_OF[role]] = as_list(column.name for column in [*had, *own])
        nouns = _NOUNS | ({} if "case" in lacking else {"case": "a set of cases of its own"})
        meaning = listed(f"{quoted(c.name)} is {nouns[role]}" for c, role in cast)
        yield cost, Choice(meaning if len(cast) > 1 else nouns[roles[0]].capitalize(), options)
