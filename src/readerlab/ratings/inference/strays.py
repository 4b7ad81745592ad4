"""What stands among the ratings and may not belong there."""

from readerlab.core.doubts import ignoring
from readerlab.core.phrases import listed, quoted
from readerlab.ratings.cutting.headings import shape
from readerlab.ratings.inference.cases import FEWEST_CASES
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.inference.inquiry import naming
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.evidence import Column

_MOST_STRAYS = 4


def ask_about_strays(draft: Draft) -> None:
    design, inquiry = draft.design, draft.inquiry
    is_plain = not (draft.mapping.entry("scores") or draft.stack.contexts)
    if len(case := design.of("case")) == 1 and not is_plain and "case" not in inquiry.given:
        _ask_about_odd_cases(draft, case[0])
        _ask_if_other_patients(draft, case[0])
    for part in design.free if inquiry.options.sheet is None else ():
        if part.origin == "name" and not inquiry.has_asked("roles", "modality"):
            _ask_if_one_study(draft, part)


def _ask_about_odd_cases(draft: Draft, case: Column) -> None:
    """Among numbered cases, 'Example' or a sum in another language."""
    if not case.is_headed or case.n_levels < FEWEST_CASES:
        return
    odd = [label for label in case.labels if not any(map(str.isdigit, label))]
    odd = [label for label in odd if not draft.inquiry.is_ignored(label)]
    if 0 < len(odd) <= min(_MOST_STRAYS, case.n_levels / 4):
        draft.inquiry.ask_if_among("odd_cases", "case", case, odd, "have numbers")


def _ask_if_other_patients(draft: Draft, case: Column) -> None:
    """Each scanner's patients may be numbered from 1."""
    parts = [column for column in draft.design.of("modality") if column.origin == "name"]
    if not (parts and case.is_headed):
        return
    differing = [
        c
        for c in draft.design.free
        if c.origin == "column" and vocabulary.is_of_a_person(c.name)
        if not c.mostly_follows(case) and c.mostly_follows(case, *parts)
    ]
    if differing:
        both = {"case": [case, *parts], "modality": draft.design.of("modality")}
        draft.inquiry.ask(
            "case",
            f"Does the same {quoted(case.name)} mean the same patient in every table? "
            f"{quoted(differing[0].name)} differs between them.",
            [case, *parts],
            [naming("No, they are other patients", **both), naming("Yes", case=[case])],
        )


def _ask_if_one_study(draft: Draft, part: Column) -> None:
    """Tables whose names have no role are pooled only if they are numbered like batches."""
    design = draft.design
    known = [*design.of("reader", "modality", "criterion", "repeat", "truth"), *design.conditions]
    others = [c for c in draft.columns if c.origin == "name" and c in design.known]
    is_explained = part.is_constant_within(*known, *others) or part.suggests in {"reader", "case"}
    is_batch = len(set(map(shape, part.labels))) == 1 and not vocabulary.are_versions(part.labels)
    if is_explained or is_batch:
        return
    choices = [ignoring([part.name], "Yes, pool them")]
    if part.n_levels <= _MOST_STRAYS:
        choices += [ignoring([label], f"Leave out {quoted(label)}") for label in part.labels]
    question = f"Do {listed(map(quoted, part.labels))} all belong to the study?"
    draft.inquiry.ask("tables_pooled", question, [], choices)
