"""Look at the files, and propose how to read them."""

from dataclasses import dataclass, replace

from readerlab.doubts import Doubt
from readerlab.errors import RatingsError
from readerlab.options import ReadOptions, split_names
from readerlab.phrases import listed, quoted
from readerlab.ratings import vocabulary
from readerlab.ratings.evidence import Column
from readerlab.ratings.inference import purpose, side_tables, truths
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.inference.factors import place_factors
from readerlab.ratings.inference.right_answers import find_right_answer
from readerlab.ratings.inference.score_columns import find_score_columns
from readerlab.ratings.inference.tables import find_tables
from readerlab.ratings.inquiry import Inquiry, Request
from readerlab.ratings.layouts import grades, image_names, keys, times, truth_rows, wide
from readerlab.ratings.layouts.names import split_into_parts
from readerlab.ratings.layouts.stacks import Stack
from readerlab.ratings.mapping import ROW, Mapping, Roles
from readerlab.ratings.roles import is_patient, matching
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
    if not inquiry.doubts:
        _check_ignored(draft)
    return Proposal(_mapping(draft), tuple(inquiry.doubts))


def _work_out(draft: Draft, others: list[Stack]) -> None:
    inquiry = draft.inquiry
    side_tables.ask_about_lesions(draft, others)
    _gather_scores(draft)
    joins = side_tables.join_all(draft, others)
    draft.design = draft.find_design(inquiry)
    _fold_truth_rows(draft)
    _pick_truths(draft)
    design = draft.design
    if not draft.is_marks:
        draft.score_name = find_right_answer(design, draft.score, inquiry).name
        truths.find_truth(design, draft.score, draft.about, inquiry)
    is_detection = draft.is_marks or draft.is_trials or inquiry.request.purpose == "detection"
    is_detection |= inquiry.seeks_truth and draft.has_answers
    place_factors(design, draft.score, inquiry, is_detection)
    _split_image_names(draft)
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
            "modality. Use --wide reader_modality, or modality_reader if the modality comes first."
        )


def _fold_truth_rows(draft: Draft) -> None:
    design, reader = draft.design, draft.design.of("reader")
    if design.of("truth") or draft.sheet.column("truth") or len(reader) != 1:
        return
    labels = truth_rows.find_truth_rows(reader[0], "modality" in design.roles)
    if labels and design.of("case"):
        item = [column.name for column in design.of("case", "criterion")]
        sheet = truth_rows.with_truth_rows_folded(
            draft.sheet, labels, reader[0].name, draft.score_name, item
        )
        draft.become(sheet, has_same_rows=False)
        draft.mapping = replace(draft.mapping, truth_rows=labels)
        draft.design = draft.find_design(draft.inquiry)


def _pick_truths(draft: Draft) -> None:
    design = draft.design
    if design.of("truth") or "truth" in draft.sheet.cells:
        return
    for column in design.of("criterion") or list(design.unplaced):
        if found := truth_rows.find_truths(column, design.free):
            design.take(column, *map(draft.column, found.values()))
            draft.become(truth_rows.with_truths_picked(draft.sheet, column.name, found))
            design.roles |= {"criterion": [column], "truth": [draft.column("truth")]}
            draft.mapping = replace(draft.mapping, truths=found)
            return


def _split_image_names(draft: Draft) -> None:
    design, inquiry, case = draft.design, draft.inquiry, draft.design.of("case")
    is_wanted = inquiry.request.purpose in {"any", "table", "grading", "agreement"}
    is_settled = design.of("modality") or design.conditions or design.fixed
    if not is_wanted or is_settled or inquiry.request.is_own or "case" in inquiry.given:
        return
    if len(case) == 1 and (labels := image_names.find_split(case[0])):
        draft.become(image_names.with_names_split(draft.sheet, case[0].name, labels))
        draft.mapping = replace(draft.mapping, split={case[0].name: labels})
        own_case, modality = map(draft.column, next(iter(labels.values())))
        design.roles |= {"case": [own_case], "modality": [modality]}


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
            file=draft.source.lone_file,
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
    unused = [c for c in draft.columns if inquiry.is_ignored(c.name) or c in design.spent]
    unused += [column for column in design.free if _is_idle(column, draft)]
    return replace(
        draft.mapping.with_options(inquiry.options),
        roles=roles,
        conditions=tuple(column.name for column in design.conditions),
        unused=tuple(column.name for column in unused if column.origin != "row"),
        doubts=tuple(doubt.question for doubt in inquiry.doubts),
    )


def _is_idle(column: Column, draft: Draft) -> bool:
    """Where a formula or pairs say what is compared, the analysis looks for what they leave out."""
    design, inquiry = draft.design, draft.inquiry
    if inquiry.is_mentioned(column.name) or is_patient(column.name) or inquiry.request.is_own:
        return False
    if design.has_conditions and not (design.fixed or inquiry.request.has_formula):
        return True
    return column.origin != "column" or not column.can_label or vocabulary.is_clutter(column.name)


def _check_ignored(draft: Draft) -> None:
    """A misspelt name would leave in what was to be left out."""
    source = draft.source
    for name in split_names(draft.inquiry.options.ignore):
        sheets = (s for grid in source.grids for s in (grid.ready, *grid.cuts.values()) if s)
        headings = list(dict.fromkeys(each for sheet in sheets for each in sheet.cells.columns))
        known = [keys.UNMATCHED, *headings, *draft.sheet.cells.columns]
        if not (matching(name, known) or source.has(name)):
            raise RatingsError(
                f"{source.name} has no column, sheet or file named {quoted(name)}, which --ignore "
                f"asks for. Its columns are {listed(map(quoted, headings), most=30)}."
            )
