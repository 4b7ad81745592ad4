"""The cases, where no one heading names them. They are many, and each is read many times."""

from readerlab.core.phrases import quoted
from readerlab.ratings.inference.design import MOST_CONDITIONS, Placement
from readerlab.ratings.inference.inquiry import Inquiry, each_as, naming
from readerlab.ratings.inference.readers import is_subject
from readerlab.ratings.inference.role_questions import ask_which_has
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.evidence import Column, less_groups, share_told_apart, telling_apart
from readerlab.ratings.sheets.roles import name_key

FEWEST_CASES = 8  # to be known by their number alone


def may_be_named(design: Placement) -> bool:
    return "case" in design.roles or any(column.suggests == "case" for column in design.free)


def find_named_case(design: Placement, inquiry: Inquiry, are_readings_unique: bool) -> None:
    """By the words in a heading or in the labels, or by what a key was joined on."""
    suggested = [c for c in [*design.labels, *filter(None, [design.row])] if c.suggests == "case"]
    found = (
        [column for column in suggested if column.origin == "row"]
        or [column for column in design.free if column.is_headed and column.named_role == "case"]
        or [column for column in suggested if column.is_part]
        or (suggested if are_readings_unique else [])
    )
    if len(found) > 1:
        found = _less_groups(found)
    if len(found) == 2 and is_subject(found[1]) and "reader" not in design.roles:
        design.give("reader", found.pop())
    if len(found) > 1:
        ask_which_has("case", found, inquiry)
    if found:
        design.give("case", *found)


def _less_groups(found: list[Column]) -> list[Column]:
    """Of a patient and the patient's images, the images. A label of each row is neither."""
    found = sorted(found, key=lambda column: -column.n_levels)
    return less_groups([c for c in found if 1 < c.n_levels < len(c.cells)] or found[:1])


def open_image_codes(design: Placement) -> None:
    """A code for each image, as in a blinded study, stands for a patient under a condition."""
    code, *more = design.of("case")
    may_be_coded = name_key(code.name) != "case"
    patients = [
        c for c in design.labels if c.origin == "key" or (may_be_coded and c.named_role == "case")
    ]
    if more or not patients:
        return
    of_images = [
        column
        for column in [*design.labels, *design.of("modality"), *design.fixed]
        if 1 < column.n_levels < code.n_levels and not vocabulary.is_descriptor(column.name)
        if column.mostly_follows(code)
    ]
    if any(c not in of_images and c.n_levels > 1 for c in design.of("modality")):
        return
    patients = [c for c in patients if c in of_images and c.suggests in {"case", None}]
    for patient in sorted(patients, key=lambda c: (c.suggests != "case", -c.n_levels)):
        if _with_conditions_names_images(patient, code, of_images, design):
            design.roles["case"] = []
            design.give("case", patient)
            design.spent.append(code)
            return


def _with_conditions_names_images(
    patient: Column, code: Column, of_images: list[Column], design: Placement
) -> bool:
    conditions = [
        column
        for column in of_images
        if column.n_levels <= MOST_CONDITIONS and not column.is_constant_within(patient)
        if column.suggests == "modality" or column.origin == "key" or column not in design.free
    ]
    is_many = all(patient.n_levels >= 2 * column.n_levels for column in conditions)
    if not conditions or not (is_many or patient.suggests == "case"):
        return False
    return code.mostly_follows(patient, *conditions)


def find_case_by_number(design: Placement, inquiry: Inquiry) -> None:
    """Failing that, cases are the rows."""
    labels, row = design.labels, design.row
    design.unplaced = telling_apart(design.known, labels)
    unknown = [c for c in design.unplaced if c.suggests is None or is_subject(c)]
    is_form = any(vocabulary.is_form_stamp(column.name) for column in design.free)
    across = [column for column in labels if column.origin == "heading" and not column.suggests]
    if is_form and (most := _most_numerous(across)):
        design.give("case", most)
        design.unplaced = telling_apart(design.known, design.labels)
    elif row and share_told_apart([*design.known, *design.unplaced], len(row.cells)) < 0.9:
        design.unplaced = telling_apart([*design.known, row], [c for c in labels if c.is_part])
        if all(reader.origin != "column" for reader in design.of("reader")):
            _ask_if_shuffled(design, row, inquiry)
            design.give("case", row)
    elif most := _most_numerous(unknown):
        # Many files or headings may be many readers, and so may the subjects of a long table.
        may_be_readers = most.is_part or (is_subject(most) and not row)
        if "reader" in design.roles or not may_be_readers:
            _ask_if_replaceable(design, most, inquiry)
            design.give("case", most)


def _most_numerous(columns: list[Column]) -> Column | None:
    """The one that has clearly the most labels."""
    ranked = sorted(columns, key=lambda column: -column.n_levels)
    least = max([FEWEST_CASES, *(2 * column.n_levels for column in ranked[1:])])
    return ranked[0] if ranked and ranked[0].n_levels >= least else None


def _ask_if_shuffled(design: Placement, row: Column, inquiry: Inquiry) -> None:
    tables = [column for column in [*design.known, *design.unplaced] if column.origin == "name"]
    shuffled = [
        column
        for column in [*design.of("modality"), *design.free]
        if column.origin == "column" and _is_about_the_case(column, tables)
        if not (column.is_constant_within(*tables) or column.mostly_follows(row))
    ]
    if shuffled:
        inquiry.ask(
            "case",
            "No column is named as the case, and the rows seem to be in different orders, as "
            f"{quoted(shuffled[0].name)} differs between the tables. What names the cases?",
            shuffled[:3],
            [*each_as("case", shuffled[:1]), naming("The rows are in one order", case=[row])],
        )


def _is_about_the_case(column: Column, tables: list[Column]) -> bool:
    """Such a column has the same values in every table."""
    if column.named_role in {"truth", "modality"}:
        return True
    if column.kind not in {"text", "number"} or len(column.texts) <= 11:
        return False
    length = len(column.cells)
    expected = share_told_apart(tables, length) * column.n_levels
    return share_told_apart([column, *tables], length) > 0.95 * expected


def _ask_if_replaceable(design: Placement, case: Column, inquiry: Inquiry) -> None:
    """The order of reading tells a reader's readings apart as well as the case does."""
    rest = [column for column in [*design.known, *design.unplaced] if column is not case]
    rivals = [
        c
        for c in design.labels
        if c not in design.unplaced and c.kind == case.kind and c.n_levels == case.n_levels
        if not (vocabulary.is_counter_name(c.name) or c.is_same_as(case))
        if share_told_apart([*rest, c], len(c.cells)) > 0.95
    ]
    if rivals:
        ask_which_has("case", [case, *rivals], inquiry)
