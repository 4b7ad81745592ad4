"""Whether the answers are forced choices, to be marked against a key."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from readerlab.core.phrases import quoted
from readerlab.ratings.inference.design import Placement
from readerlab.ratings.inference.inquiry import Inquiry, naming
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.choices import folded_texts
from readerlab.ratings.sheets.evidence import Column, in_words
from readerlab.ratings.sheets.roles import name_key

_MOST_VALUES = 11  # nine alternatives, and a slip or two


@dataclass(frozen=True)
class _Pairing:
    answer: Column
    key: Column
    is_named: bool  # as a forced choice; else only the values suggest it


def find_right_answer(design: Placement, score: Column, inquiry: Inquiry) -> Column:
    """Returns the column of answers, which may be another than the `score` found by its name."""
    is_settled = design.of("right_answer", "truth") or inquiry.request.diseased
    is_wanted = inquiry.seeks_truth or inquiry.request.purpose == "trials"
    if is_settled or not is_wanted or vocabulary.is_correctness(score.name):
        return score
    others = [column for column in design.free if column.is_headed]
    if not any(vocabulary.is_choice(column.name) for column in [score, *others]):
        others = [c for c in others if not (c.named_role == "truth" and c.scale == "binary")]
    is_certain = "score" in inquiry.given or name_key(score.name) == "score"
    answers = [score, *([] if is_certain else filter(_may_be_an_answer, others))]
    if not (found := _pairings(answers, others)):
        return score
    first, *rest = sorted(found, key=lambda each: not each.is_named)
    rivals = [
        each
        for each in rest
        if each.is_named == first.is_named
        if not (each.answer is first.answer and each.key.is_same_as(first.key))
    ]
    if rivals or not first.is_named:
        _ask([first, *rivals][:6], score, inquiry)
    design.give("right_answer", first.key)
    if first.answer is not score:
        design.take(first.answer)
        design.free.append(score)
    return first.answer


def _may_be_an_answer(column: Column) -> bool:
    name = column.name
    is_answer = vocabulary.is_answer(name) and not vocabulary.is_position(name)
    return column.origin == "column" and (is_answer or vocabulary.is_choice(name))


def _pairings(answers: Sequence[Column], keys: Sequence[Column]) -> list[_Pairing]:
    return [
        _Pairing(answer, key, is_named)
        for answer in (answers if keys else ())
        if answer.kind != "call" and 1 < len(answer.texts) <= _MOST_VALUES
        for key in keys
        if key is not answer and _has_the_same_values(answer, key)
        if (is_named := _are_named(answer, key)) or _may_be_a_key(answer, key)
    ]


def _has_the_same_values(answer: Column, key: Column) -> bool:
    if not 1 < len(key.texts) <= len(answer.texts) + 1:
        return False
    n_shared = sum(n for text, n in answer.seen.items() if text.casefold() in key.texts)
    return n_shared >= 0.9 * sum(answer.seen.values())


def _is_a_choice(answer: Column) -> bool:
    return vocabulary.is_choice(answer.name) or answer.texts <= {"left", "right", "l", "r"}


def _are_named(answer: Column, key: Column) -> bool:
    if _is_a_choice(answer):
        is_key = key.named_role == "truth" or vocabulary.is_key_name(key.name)
        return is_key or key.origin == "key" or vocabulary.is_position(key.name)
    is_in_a_key = answer.scale != "binary" and vocabulary.is_position(key.context)
    return (vocabulary.is_position(key.name) or is_in_a_key) and _beats_chance(answer, key)


def _may_be_a_key(answer: Column, key: Column) -> bool:
    """0 and 1 are more likely a call and its truth."""
    is_few = len(key.texts) == 2 or all(len(text) == 1 and text.isalpha() for text in key.texts)
    is_other = vocabulary.is_derived(key.name) or vocabulary.is_answer(key.name)
    is_alike = _is_a_choice(answer) or (is_few and answer.scale != "binary")
    return is_alike and not is_other and _beats_chance(answer, key)


def _beats_chance(answer: Column, key: Column) -> bool:
    is_right, chance = folded_texts(answer.cells) == folded_texts(key.cells), 1 / len(key.texts)
    return bool(is_right.mean() > chance + 2 * np.sqrt(chance * (1 - chance) / len(is_right)))


def _ask(found: list[_Pairing], score: Column, inquiry: Inquiry) -> None:
    choices, keys = [], [each.key for each in found]
    for each in found:
        answer = {} if each.answer is score else {"score": [each.answer]}
        choices.append(
            naming(f"Yes, in {quoted(each.key.name)}", **answer, right_answer=[each.key])
        )
    if not found[0].is_named:
        choices.append(naming("It says which cases are diseased", truth=keys[:1]))
        choices.append(naming("No", ignore=keys))
    question = f"Are these forced choices, with the right answer in {in_words(keys, 'or')}?"
    shown = dict.fromkeys(column for each in found for column in (each.answer, each.key))
    inquiry.ask("right_answer", question, shown, choices)
