"""Look at the files, and propose how to read them."""

from dataclasses import dataclass, replace

from readerlab.core.doubts import Choice, Doubt, as_list
from readerlab.core.errors import RatingsError
from readerlab.core.mentions import in_terminal, mention, worded
from readerlab.core.options import split_names
from readerlab.core.phrases import listed, quoted
from readerlab.ratings.evidence import Column
from readerlab.ratings.inference import purpose, side_tables, strays, truths
from readerlab.ratings.inference.design import Design
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.inference.factors import place_factors
from readerlab.ratings.inference.right_answers import find_right_answer
from readerlab.ratings.inference.score_columns import find_score_columns
from readerlab.ratings.inference.tables import find_tables
from readerlab.ratings.inquiry import Inquiry, Request
from readerlab.ratings.layouts import (
    fill_down,
    grades,
    image_names,
    keys,
    picks,
    times,
    truth_rows,
    wide,
)
from readerlab.ratings.layouts.names import split_into_parts
from readerlab.ratings.layouts.stacks import Stack
from readerlab.ratings.mapping import ROW, Mapping, Role, Roles
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.roles import is_patient, matching, role_of
from readerlab.ratings.sources.grids import Grids


@dataclass(frozen=True)
class Proposal:
    mapping: Mapping  # a draft, while there are doubts
    doubts: tuple[Doubt, ...]


def propose(source: Grids, options: ReadOptions, request: Request) -> Proposal:
    """After a doubt it goes on with the likeliest choice, so that all doubts are found at once."""
    inquiry = Inquiry(options, request)
    tables = find_tables(source, inquiry)
    draft = Draft(source, tables.ratings, inquiry)
    try:
        _work_out(draft, tables.others)
    except RatingsError:
        if not inquiry.doubts:  # what follows from a wrong choice is no fault of the files
            raise
    mapping = _mapping(draft)
    if inquiry.ignored and not inquiry.doubts:
        _check_ignored(draft, mapping.leave_out)
    return Proposal(mapping, tuple(inquiry.doubts))


def _work_out(draft: Draft, others: list[Stack]) -> None:
    inquiry = draft.inquiry
    side_tables.ask_about_lesions(draft, others)
    _gather_scores(draft)
    joins = side_tables.join_all(draft, others)
    _fold_truth_rows(draft)
    design = draft.design = draft.find_design(inquiry)
    _pick(draft)
    if not draft.is_marks:
        draft.score_name = find_right_answer(design, draft.score, inquiry).name
        truths.find_truth(design, draft.score, draft.about, inquiry)
    _split_image_names(draft)
    is_detection = draft.is_marks or draft.is_trials or inquiry.request.purpose == "detection"
    is_detection |= inquiry.seeks_truth and draft.has_answers
    place_factors(design, draft.score, inquiry, is_detection)
    strays.ask_about_strays(draft)
    if inquiry.seeks_truth:
        truths.ask_about_calls(design, draft.score, inquiry)
    if time := times.find_times(design.free):
        design.give("seconds", time)
    _read_words(draft)
    side_tables.settle(draft, others, joins)
    if inquiry.doubts and not inquiry.has_asked("truth", "join", "scores", "tables"):
        _add_doubt_of_analysis(draft)


def _gather_scores(draft: Draft) -> None:
    inquiry, stack = draft.inquiry, draft.stack
    if once := fill_down.find_fill_down(draft.columns):
        draft.become(fill_down.filled_down(draft.sheet, once), has_same_rows=False)
        draft.mapping = replace(draft.mapping, fill_down=once)
    if stack.contexts or len(stack.placed) > 1 or inquiry.role_given_to(ROW):
        draft.number_rows()
    scored = find_score_columns(stack.name, draft.columns, draft.own_layout, inquiry)
    draft.score_name = draft.about = scored[0].name
    if len(scored) == 1 and not inquiry.options.wide:
        return
    draft.number_rows()
    names = [column.name for column in scored]
    _refuse_half_of_wide(draft, names)
    spread = wide.find_spread(stack.name, names, draft.sheet.cells.columns, inquiry.options.wide)
    draft.score_name = wide.score_name(draft.sheet, spread.labels)
    draft.about = wide.words_of(spread.labels)
    draft.mapping = replace(draft.mapping, scores=spread.labels)
    sheet = wide.lengthened(draft.sheet, spread.labels)
    parts = (
        Column(part, sheet.cells[part], "heading", own) for part, own in spread.contexts.items()
    )
    draft.become(sheet, *parts, has_same_rows=False)


def _refuse_half_of_wide(draft: Draft, names: list[str]) -> None:
    options, labels = draft.inquiry.options, {"reader", "modality"}
    if options.wide not in labels or options.wide_columns or labels & draft.inquiry.given.keys():
        return
    is_named = any(c.suggests in labels for c in draft.columns if c.name not in names)
    if not is_named and len(split_into_parts(names)) == 2:
        raise RatingsError(
            f"{draft.stack.name}: headings such as {quoted(names[0])} seem to hold both reader and "
            f"modality. Use {mention('wide', 'reader_modality')}, or modality_reader if the "
            "modality comes first."
        )


def _fold_truth_rows(draft: Draft) -> None:
    """Before the design is settled, as `truth` may name such a row."""
    inquiry, wanted = draft.inquiry, draft.inquiry.given.get("truth")
    if draft.sheet.column("truth", *split_names(wanted)) or draft.is_marks:
        return
    design = draft.find_design(replace(inquiry, doubts=[]), are_all_joined=False)
    if len(reader := design.of("reader")) != 1 or not design.of("case"):
        return
    if labels := _truth_rows(draft, design, reader[0]):
        item = [column.name for column in design.of("case", "criterion")]
        sheet = truth_rows.with_truth_rows_folded(
            draft.sheet, labels, reader[0].name, draft.score_name, item
        )
        draft.become(sheet, has_same_rows=False)
        draft.mapping = replace(draft.mapping, truth_rows=labels)
        inquiry.given["truth"] = "truth"


def _truth_rows(draft: Draft, design: Design, reader: Column) -> tuple[str, ...]:
    inquiry = draft.inquiry
    if wanted := inquiry.given.get("truth"):
        return tuple(matching(wanted, reader.labels))
    found = truth_rows.find_truth_rows(reader, "modality" in design.roles)
    has_truth = any(c.origin == "key" or role_of(c.name) == "truth" for c in design.free)
    if found or has_truth or not inquiry.seeks_truth or "reader" in inquiry.given:
        return found
    found = tuple(truth_rows.yes_or_no_readers(reader, draft.score))
    is_plain = bool(found) and vocabulary.is_key_name(found[0])
    why = "It has only yes and no, and the others have scores" if found else "It may be a surname"
    found = found or tuple(matching("key", reader.labels))
    if found and not (is_plain or inquiry.is_ignored(found[0])):
        inquiry.ask(
            "truth",
            f"Is {quoted(found[0])} the truth? {why}.",
            [reader],
            [
                Choice("Yes", {"truth": as_list(found)}),
                Choice("No, it is a reader", {"reader": as_list([reader.name])}),
            ],
        )
    return () if found and inquiry.is_ignored(found[0]) else found


def _pick(draft: Draft) -> None:
    design = draft.design
    for by in [] if design.of("truth") else design.of("criterion") or list(design.unplaced):
        if (pick := picks.find_pick(by, design.free)) and pick.into not in draft.sheet.cells:
            design.take(by, *map(draft.column, pick.columns.values()))
            draft.become(picks.with_picked(draft.sheet, pick))
            draft.mapping = replace(draft.mapping, pick=pick)
            if pick.into == "truth":
                design.roles |= {"criterion": [by], "truth": [draft.column("truth")]}
            else:
                design.give("modality", draft.column(pick.into))
                design.spent.append(by)
            return


def _split_image_names(draft: Draft) -> None:
    design, inquiry, case = draft.design, draft.inquiry, draft.design.of("case")
    if len(case) != 1 or inquiry.request.is_own or draft.is_trials or "case" in inquiry.given:
        return
    has_conditions = design.of("modality") or design.fixed
    labels: wide.Labels = {}
    role: Role = "modality"
    if not has_conditions and all(column.suggests != "modality" for column in design.unplaced):
        labels = {} if inquiry.request.purpose == "detection" else image_names.find_split(case[0])
    if not labels and inquiry.seeks_truth and not draft.has_answers and not draft.is_marks:
        is_graded = vocabulary.is_quality(draft.about)
        labels, role = {} if is_graded else image_names.find_truth_in_names(case[0]), "truth"
    if labels:
        draft.become(image_names.with_names_split(draft.sheet, case[0].name, labels))
        draft.mapping = replace(draft.mapping, split={case[0].name: labels})
        own_case, other = map(draft.column, next(iter(labels.values())))
        design.roles |= {"case": [own_case], role: [other]}


def _read_words(draft: Draft) -> None:
    options, score = draft.inquiry.options, draft.score
    listed_words = [word for word in split_names(options.scale) if not word.isdecimal()]
    if draft.design.of("right_answer") or any(w.casefold() in score.texts for w in listed_words):
        return
    found = grades.find_grades(score, draft.is_marked)
    are_categories = not (found or options.scale or options.recode) and grades.are_categories(score)
    draft.mapping = replace(draft.mapping, grades=found, categories=are_categories)


def _add_doubt_of_analysis(draft: Draft) -> None:
    """It would otherwise come as a second refusal."""
    design, request = draft.design, draft.inquiry.request
    truth = next(iter(design.of("truth")), None)
    found: object = None
    if request.purpose == "any":
        answers = purpose.Answers(
            draft.score,
            draft.about,
            truth,
            next(iter(design.of("case")), None),
            is_marked=draft.is_marked or "right_answer" in design.roles,
            is_categories=draft.mapping.categories,
            has_conditions=design.has_conditions or bool(design.fixed),
            paths=draft.source.paths,
        )
        found = purpose.called_for(answers, request)
    elif request.purpose == "detection" and truth:
        found = purpose.doubt_of_classes(truth, request)
    if isinstance(found, Doubt):
        draft.inquiry.doubts.append(found)


def _mapping(draft: Draft) -> Mapping:
    design, inquiry = draft.design, draft.inquiry
    roles: Roles = {role: tuple(c.name for c in own) for role, own in design.roles.items() if own}
    if draft.score_name in draft.sheet.cells:
        roles["correct" if draft.is_marked else "score"] = (draft.score_name,)
    # The left and the right knee are two cases, of one patient.
    case = design.of("case")
    has_patient = any(is_patient(c.name) for c in draft.columns if c not in case)
    if len(case) > 1 and all(column.is_headed for column in case) and not has_patient:
        roles["patient"] = (next((c for c in case if is_patient(c.name)), case[0]).name,)
    unused = [*design.spent, *(column for column in design.free if _is_idle(column, draft))]
    return replace(
        draft.mapping.with_options(inquiry.options),
        roles=roles,
        conditions=tuple(column.name for column in design.conditions),
        unused=tuple(column.name for column in unused if column.origin != "row"),
        ignored=tuple(c.name for c in draft.columns if inquiry.is_ignored(c.name)),
        leave_out=strays.labels_to_leave_out(draft),
        doubts=tuple(worded(doubt.question, in_terminal) for doubt in inquiry.doubts),
    )


def _is_idle(column: Column, draft: Draft) -> bool:
    """Where a formula or pairs say what is compared, the analysis looks for what they leave out."""
    design, inquiry = draft.design, draft.inquiry
    if inquiry.is_mentioned(column.name) or is_patient(column.name) or inquiry.request.is_own:
        return False
    if design.has_conditions and not (design.fixed or inquiry.request.has_formula):
        return True
    return column.origin != "column" or not column.can_label or vocabulary.is_clutter(column.name)


def _check_ignored(draft: Draft, left_out: dict[str, tuple[str, ...]]) -> None:
    """A misspelt name would leave in what was to be left out."""
    source = draft.source
    sheets = (s for grid in source.grids for s in (grid.ready, *grid.cuts.values()) if s)
    headings = list(dict.fromkeys(each for sheet in sheets for each in sheet.cells.columns))
    known = [keys.UNMATCHED, *headings, *draft.sheet.cells.columns]
    known += [label for own in left_out.values() for label in own]
    for name in draft.inquiry.ignored:
        if not (matching(name, known) or source.has(name)):
            raise RatingsError(
                f"{source.name} has no column, sheet, file or label named {quoted(name)}, which "
                f"{mention('ignore')} asks for. Its columns are "
                f"{listed(map(quoted, headings), most=30)}."
            )
