"""Forced choices: an answer is correct where it equals the key."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from readerlab.errors import RatingsError
from readerlab.phrases import listed, quoted
from readerlab.ratings import vocabulary
from readerlab.ratings.cells import distinct_texts
from readerlab.ratings.evidence import Column
from readerlab.ratings.roles import role_of
from readerlab.ratings.scores import NO_SCORE
from readerlab.ratings.sheet import Sheet

_MOST_ALTERNATIVES = 9


@dataclass(frozen=True)
class Pairing:
    answer: Column
    key: Column
    is_named: bool  # as a forced choice; else only the values suggest it


def find_choices(score: Column, others: Sequence[Column]) -> list[Pairing]:
    """Each column of answers, with each column that has the same few values and may be its key."""
    answers = [c for c in others if c.origin == "column" and vocabulary.is_answer(c.name)]
    answers = [
        c for c in answers if vocabulary.is_choice(c.name) or not vocabulary.is_position(c.name)
    ]
    return [
        Pairing(answer, key, is_named)
        for answer in [score, *answers]
        if answer.kind != "call" and 1 < len(answer.texts) <= _MOST_ALTERNATIVES + 2
        for key in others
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
        is_key = role_of(key.name) == "truth" or vocabulary.is_key_name(key.name)
        return is_key or key.origin == "key" or vocabulary.is_position(key.name)
    is_in_a_key = answer.scale != "binary" and vocabulary.is_position(key.context)
    return (vocabulary.is_position(key.name) or is_in_a_key) and _beats_chance(answer, key)


def _may_be_a_key(answer: Column, key: Column) -> bool:
    """0 and 1 are more likely a call and its truth."""
    is_few = len(key.texts) == 2 or all(len(text) == 1 and text.isalpha() for text in key.texts)
    is_other = vocabulary.is_derived(key.name) or vocabulary.is_answer(key.name)
    is_alike = _is_a_choice(answer) or (is_few and answer.scale != "binary")
    return is_alike and not is_other and _beats_chance(answer, key)


def _texts(cells: pd.Series) -> np.ndarray:
    codes, texts = distinct_texts(cells)
    return np.array([text.casefold() for text in texts], dtype=object)[codes]


def _beats_chance(answer: Column, key: Column) -> bool:
    is_right, chance = _texts(answer.cells) == _texts(key.cells), 1 / len(key.texts)
    return bool(is_right.mean() > chance + 2 * np.sqrt(chance * (1 - chance) / len(is_right)))


def with_choices_marked(sheet: Sheet, answer: str, key: str, missing: Sequence[str]) -> Sheet:
    """Adds the column 'correct', in place of the answers and the key."""
    given, right = _texts(sheet.cells[answer]), _texts(sheet.cells[key])
    is_blank = pd.Index(given).isin([*NO_SCORE, *(code.casefold() for code in missing)])
    if len(rows := np.flatnonzero(~is_blank & pd.Index(right).isin(NO_SCORE))):
        raise RatingsError(
            f"{sheet.place(*rows)}: there is an answer but column {quoted(key)} is blank. Fill it in."
        )
    known = sorted(set(right) - NO_SCORE)
    is_foreign = ~is_blank & ~pd.Index(given).isin(known)
    # With many alternatives, one may never have been the right one.
    if len(rows := np.flatnonzero(is_foreign)) and (len(known) == 2 or is_foreign.mean() > 0.25):
        raise RatingsError(
            f"{sheet.place(*rows)}: the answer {quoted(given[rows[0]])} is none of those in column "
            f"{quoted(key)}, {listed(map(quoted, known))}. Correct it; if it means no answer, name "
            "it with --missing."
        )
    correct = np.where(is_blank, np.nan, given == right)
    return replace(sheet, cells=sheet.cells.drop(columns=[answer, key]).assign(correct=correct))
