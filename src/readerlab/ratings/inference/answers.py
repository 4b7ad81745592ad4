"""The truth, or the right answer to a forced choice. A truth is constant within a case."""

import numpy as np
import pandas as pd

from readerlab.doubts import Choice, as_list, ignoring
from readerlab.numerics.arrays import BoolArray, IntArray
from readerlab.phrases import counted, listed, quoted
from readerlab.ratings import vocabulary
from readerlab.ratings.evidence import Column, together
from readerlab.ratings.inference.design import Design
from readerlab.ratings.inquiry import Inquiry
from readerlab.ratings.layouts.choices import Pairing, find_choices
from readerlab.ratings.roles import by_name, name_key, role_of
from readerlab.ratings.words import NO, YES

_DEFINITIVE = {"truth", "groundtruth", "goldstandard", "referencestandard", "gt"}
_DISEASE = {"malignant", "benign", "diseased", "healthy", "cancer", "signal-present"}
_FINDING = _DISEASE | {"abnormal", "normal", "positive", "negative", "pos", "neg", "present"}
_MOST_CLASSES = 12


def find_right_answer(design: Design, score: Column, inquiry: Inquiry) -> Column:
    """Returns the column of answers, which may be another than the `score` found by its name."""
    if "right_answer" in design.roles or "truth" in design.roles or inquiry.request.diseased:
        return score
    if vocabulary.is_correctness(score.name) or not (
        inquiry.seeks_truth or inquiry.request.purpose == "trials"
    ):
        return score
    found = find_choices(score, [c for c in design.free if c.origin in {"column", "key"}])
    if "score" in inquiry.given or name_key(score.name) == "score":
        found = [each for each in found if each.answer is score]
    if not found:
        return score
    first, *rest = sorted(found, key=lambda each: not each.is_named)
    rivals = [each for each in rest if each.is_named == first.is_named]
    rivals = [e for e in rivals if not (e.answer is first.answer and e.key.is_same_as(first.key))]
    if rivals or not first.is_named:
        _ask_about_choices([first, *rivals][:6], score, inquiry)
    design.give("right_answer", first.key)
    design.take(first.answer)
    design.free += [] if first.answer is score else [score]
    return first.answer


def _ask_about_choices(found: list[Pairing], score: Column, inquiry: Inquiry) -> None:
    choices = [
        Choice(
            f"{quoted(each.key.name)} has the right answers",
            {"right_answer": as_list([each.key.name])}
            | ({} if each.answer is score else {"score": as_list([each.answer.name])}),
        )
        for each in found
    ]
    if not found[0].is_named:
        choices.append(
            Choice("It says which cases are diseased", {"truth": as_list([found[0].key.name])})
        )
        choices.append(ignoring((each.key.name for each in found), "No"))
    inquiry.ask(
        "right_answer",
        f"Are these forced choices, with the right answer in {listed((quoted(e.key.name) for e in found), 'or')}?",
        dict.fromkeys(column for each in found for column in (each.answer, each.key)),
        choices,
    )


def find_truth(design: Design, score: Column, about: str, inquiry: Inquiry) -> None:
    """`about` holds the words that head the scores."""
    if design.of("truth", "right_answer"):
        return
    columns = [c for c in design.free if c.origin in {"column", "key"}]
    named = [c for c in columns if role_of(c.name) == "truth"]
    is_marked = vocabulary.is_correctness(score.name) or name_key(score.name) == "ncorrect"
    if not inquiry.seeks_truth or is_marked:
        own = by_name("truth", [column.name for column in named], inquiry.request.conditions)
        if len(own) == 1 and not (is_marked and inquiry.request.purpose == "trials"):
            design.give("truth", *(column for column in named if column.name in own))
        return
    if not columns:
        return
    item = [*design.of("case"), *(c for c in design.fixed if not inquiry.is_condition(c.name))]
    of_cases = [
        c
        for c in columns
        if c not in design.unplaced and not vocabulary.is_clutter(c.name) and c.kind not in {"time", "date"}
        if 1 < len(c.texts) <= _MOST_CLASSES and c.scale != "fine" and (not item or c.mostly_follows(*item))
    ]  # fmt: skip
    definitive = [c for c in columns if name_key(c.name.split(" in ")[0]) in _DEFINITIVE]
    definitive = [
        c for c in definitive if name_key(c.name.split(" in ")[0]) == "truth"
    ] or definitive
    found = definitive or [
        c
        for c in columns
        if (c in named and (c in of_cases or len(c.texts) < 2))
        or (c in of_cases and _is_a_truth(c))
    ]
    found = found or [c for c in of_cases if _is_yes_or_no(c) and _is_in_truth_table(c)]
    if not found and not vocabulary.is_quality(about):
        found = _shown_by_the_scores(of_cases, score, item)
    found = found or [c for c in named if name_key(c.name) != "diagnosis"]
    if found:
        design.give("truth", found[0])
        if differing := [c for c in found[1:] if _n_differing(c, found[0], item)]:
            _ask_which([found[0], *differing], item, inquiry)
    elif not vocabulary.is_quality(about) or inquiry.request.purpose == "detection":
        _ask_about_leftovers(of_cases, score, item, inquiry)


def _is_yes_or_no(column: Column) -> bool:
    return column.texts <= YES | NO


def _is_in_truth_table(column: Column) -> bool:
    is_apart = column.origin == "key" and not vocabulary.is_descriptor(column.name)
    return is_apart and (
        vocabulary.is_truth_name(column.context) or "reference" in vocabulary.words(column.context)
    )


def _is_a_truth(column: Column) -> bool:
    is_named = vocabulary.is_truth_name(column.name) or name_key(column.name) == "reference"
    if not _is_yes_or_no(column):
        return is_named and column.kind == "text" and not vocabulary.is_descriptor(column.name)
    return is_named or bool(column.texts & (_FINDING if column.origin == "key" else _DISEASE))


def _shown_by_the_scores(of_cases: list[Column], score: Column, item: list[Column]) -> list[Column]:
    """The only yes or no about the cases, where 'yes' scores far higher and a name goes with that."""
    found = [c for c in of_cases if _is_yes_or_no(c) and not vocabulary.is_descriptor(c.name)]
    if len(found) != 1 or not (
        found[0].origin == "key" or vocabulary.may_name_classes(found[0].name)
    ):
        return []
    return found if _lead(_is_yes(found[0]).astype(int), score, item) > 3 else []


def _is_yes(column: Column) -> BoolArray:
    return np.array([text.casefold() in YES for text in column.all_texts])[column.codes]


def _n_differing(one: Column, other: Column, item: list[Column]) -> int:
    """In how many cases."""
    if not (_is_yes_or_no(one) and _is_yes_or_no(other)):
        return 0 if one.is_same_as(other) else -1
    is_other = _is_yes(one) != _is_yes(other)
    return len(np.unique(together(item, len(is_other))[is_other])) if item else int(is_other.sum())


def _ask_which(found: list[Column], item: list[Column], inquiry: Inquiry) -> None:
    count = _n_differing(found[0], found[1], item)
    differ = f"differ in {counted(count, 'case')}" if len(found) == 2 and count > 0 else "differ"
    inquiry.ask(
        "truth",
        f"{listed(quoted(c.name) for c in found)} could each be the truth, and they {differ}. "
        "Which is it?",
        found[:8],
        (Choice(quoted(c.name), {"truth": as_list([c.name])}) for c in found[:8]),
    )


def _ask_about_leftovers(
    of_cases: list[Column], score: Column, item: list[Column], inquiry: Inquiry
) -> None:
    found = [
        c
        for c in of_cases
        if not (vocabulary.is_descriptor(c.name) or inquiry.is_mentioned(c.name) or c.suggests)
        if _is_in_truth_table(c) or vocabulary.is_truth_name(c.name)
        or (len(c.texts) == 2 and (_is_yes_or_no(c) or c.origin == "key" or inquiry.request.purpose == "detection" or abs(_lead(c.codes, score, item)) > 2))
    ][:8]  # fmt: skip
    if found:
        choices = [Choice(f"Yes, {quoted(c.name)}", {"truth": as_list([c.name])}) for c in found]
        if inquiry.request.purpose != "detection":
            choices.append(ignoring((column.name for column in found), "No"))
        inquiry.ask(
            "truth",
            f"Is {listed((quoted(c.name) for c in found), 'or')} the truth, which says whether a "
            "case is diseased? With a truth, this is an ROC study.",
            found,
            choices,
        )


def _lead(classes: IntArray, score: Column, item: list[Column]) -> float:
    """By how many standard errors the cases of the later class score above those of the other."""
    if score.scale == "none" or not item:
        return 0
    table = pd.DataFrame({"class": classes, "score": score.numbers})
    means = table.groupby(together(item, len(table))).agg({"class": "first", "score": "mean"})
    found = means.groupby("class")["score"].agg(["mean", "sem", "size"]).nlargest(2, "size")
    first, second = (found.sort_index().iloc[place] for place in (0, -1))
    return float(
        (second["mean"] - first["mean"]) / max(np.hypot(first["sem"], second["sem"]), 1e-9)
    )


def ask_about_calls(design: Design, score: Column, inquiry: Inquiry) -> None:
    """Confidence in a yes or a no is no suspicion of disease: a sure 'no' scores high."""
    if (
        "score" in inquiry.given
        or not design.of("truth")
        or "confidence" not in vocabulary.words(score.name)
    ):
        return
    for call in design.free:
        is_call = call.origin == "column" and len(call.texts) == 2 and _is_yes_or_no(call)
        if not is_call or score.scale == "none" or call.mostly_follows(*design.of("case")):
            continue
        if not (
            vocabulary.is_answer(call.name)
            or role_of(call.name)
            or _agreement(call, design.of("truth")[0]) > 0.6
        ):
            continue
        ranks = pd.Series(score.numbers).rank(pct=True)
        is_yes = _is_yes(call)
        if (
            not vocabulary.is_correctness(call.name)
            and abs(ranks[is_yes].mean() - ranks[~is_yes].mean()) < 0.35
        ):
            inquiry.ask(
                "scores",
                f"Is the score {quoted(call.name)} or {quoted(score.name)}? The confidence is also "
                "high for a 'no', so it seems to say how sure the reader was, and not how suspicious.",
                [call, score],
                (Choice(quoted(c.name), {"score": as_list([c.name])}) for c in (call, score)),
            )
            return


def _agreement(call: Column, truth: Column) -> float:
    return 1 - _n_differing(call, truth, []) / len(call.cells) if _is_yes_or_no(truth) else 0
