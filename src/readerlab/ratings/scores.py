"""The score column: its scale, its blanks, and the mistakes that people make in it."""

import re
from dataclasses import dataclass

import numpy as np

from readerlab.errors import OptionError, RatingsError
from readerlab.numerics.arrays import BoolArray, FloatArray
from readerlab.options import Names, ReadOptions, split_names
from readerlab.phrases import counted, listed, quoted
from readerlab.ratings.cells import cell_text, distinct_texts, is_number, number
from readerlab.ratings.numbers import column_numbers
from readerlab.ratings.sheet import Sheet

NO_SCORE = frozenset(
    {"", "-", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "missing"}
    | {
        f"{prefix}{word}"
        for prefix in ("not ", "not_", "not-", "non-", "non ", "non", "un")
        for word in ("assessable", "assessed", "evaluable", "gradable", "rated", "read")
    }
)
_RANGE = re.compile(r"([+-]?\d+(?:\.\d+)?) ?(?:-|–|:|\.\.|to) ?([+-]?\d+(?:\.\d+)?)")
_MOST_GRADES = 11  # a longer range, such as 0-100, is a slider and takes fractions


@dataclass(frozen=True)
class Scale:
    """The scores that are allowed: listed `grades`, or anything from `low` to `high`."""

    text: str
    low: float
    high: float
    grades: tuple[float, ...] = ()
    words: tuple[str, ...] = ()  # for a scale of words, which count from 1

    def allows(self, scores: FloatArray) -> BoolArray:
        if self.grades:
            return np.isin(scores, self.grades)
        return (self.low <= scores) & (scores <= self.high)


def parse_scale(given: Names) -> Scale:
    items = [cell_text(item) for item in split_names(given)]
    text = ",".join(items)
    if ends := _RANGE.fullmatch(text.replace("−", "-")):
        low, high = float(ends[1]), float(ends[2])
        if low >= high:
            raise OptionError(
                f"--scale {text} must run from low to high. To say that low scores mean disease "
                "or good quality, add --direction lower."
            )
        stepped = "." not in ends[1] + ends[2] and 1 < high - low < _MOST_GRADES
        return Scale(text, low, high, tuple(np.arange(low, high + 1).tolist()) if stepped else ())
    if len(items) < 2 or len({item.casefold() for item in items}) < len(items):
        raise OptionError(
            f"--scale cannot be {quoted(text)}. Give a range such as 1-5, or each grade once, from "
            'lowest to highest, such as "poor,fair,good".'
        )
    grades = [number(item) for item in items]
    if not np.isnan(grades).any() and grades == sorted(grades):
        return Scale(text, grades[0], grades[-1], tuple(grades))
    return Scale(text, 1, len(items), tuple(np.arange(1.0, len(items) + 1).tolist()), tuple(items))


def grade_name(score: float, scale: Scale | None) -> str:
    return scale.words[int(score) - 1] if scale and scale.words else cell_text(float(score))


def read_scores(
    sheet: Sheet, column: str, scale: Scale | None, options: ReadOptions
) -> tuple[Sheet, FloatArray]:
    """The rows that have a score, and those scores."""
    if scale and scale.words:
        codes, texts = distinct_texts(sheet.cells[column])
        rank = {word.casefold(): index + 1.0 for index, word in enumerate(scale.words)}
        scores = np.array([rank.get(text.casefold(), np.nan) for text in texts])[codes]
    else:
        scores = column_numbers(sheet, column, options.decimal)
    declared = [cell_text(code).casefold() for code in split_names(options.missing)]
    absent = np.zeros(len(scores), dtype=bool)
    if not (scale and scale.words):
        absent = np.isin(scores, [number(code) for code in declared])
    unread = np.flatnonzero(np.isnan(scores))
    codes, texts = distinct_texts(sheet.cells[column].iloc[unread])
    means_none = NO_SCORE.union(declared)
    absent[unread] = np.array([text.casefold() in means_none for text in texts], dtype=bool)[codes]
    if absent.all():
        raise RatingsError(f"{sheet.name}: column {quoted(column)} holds no scores.")
    wrong = ~absent & (~scale.allows(scores) if scale else np.isnan(scores))
    if wrong.any():
        raise RatingsError(_explain_wrong_scores(sheet, column, scale, wrong, absent))
    if absent.any():
        sheet = sheet.noting(
            "missing_scores",
            f"Left out: {counted(absent.sum(), 'reading')} of {len(absent):,} with a blank or "
            f"not assessable score ({sheet.place(*np.flatnonzero(absent))}).",
            caution=bool(absent.mean() > 0.05) and not options.wide,
        ).keeping(~absent)
        scores = scores[~absent]
    return (sheet if scale else _noting_stray_score(sheet, scores)), scores


def _explain_wrong_scores(
    sheet: Sheet,
    column: str,
    scale: Scale | None,
    wrong: BoolArray,
    absent: BoolArray,
) -> str:
    rows = np.flatnonzero(wrong)
    _, texts = distinct_texts(sheet.cells[column].iloc[rows])
    found = f"{sheet.place(rows[0])}: the score {quoted(texts[0])} in column {quoted(column)}"
    more = f" The same goes for {sheet.place(*rows[1:])}." if len(rows) > 1 else ""
    if_none = f"if it means that there is no score, add --missing {quoted(texts[0])}"
    if scale:
        between = (
            is_number(texts[0]) and scale.low < number(texts[0].replace(",", ".")) < scale.high
        )
        fractions = f" To allow fractions, write --scale {scale.low}-{scale.high}." * between
        return (
            f"{found} is outside the scale {scale.text}.{more} "
            f"Correct it or leave it blank; {if_none}.{fractions}"
        )
    if (wrong | absent).all():
        return (
            f"{found} is a word, and words have no order of their own. List them from lowest to "
            f'highest, as in --scale "poor,fair,good". The file has {listed(map(quoted, texts))}.'
        )
    return (
        f"{found} is not a number.{more} Correct it or leave it blank; {if_none}. "
        "If it is a grade, list all grades from lowest to highest in --scale."
    )


def _noting_stray_score(sheet: Sheet, scores: FloatArray) -> Sheet:
    """Point at a rare score that lies beyond a gap: a typo, or a code such as 99."""
    grades, counts = np.unique(scores, return_counts=True)
    if len(grades) < 3 or (grades % 1).any():
        return sheet
    for end, inner in ((0, 1), (-1, -2)):
        usual_step = np.ptp(np.delete(grades, end)) / (len(grades) - 2)
        widest = 1.5 * usual_step if len(grades) <= _MOST_GRADES else len(grades) * usual_step / 2
        if abs(grades[end] - grades[inner]) > widest and counts[end] < 0.1 * len(scores):
            sheet = sheet.noting(
                "stray_score",
                f"The score {grades[end]:g} stands apart from the rest, the nearest being "
                f"{grades[inner]:g} ({sheet.place(*np.flatnonzero(scores == grades[end]))}). It "
                "was used as it is. If it is a typo, correct it; --scale checks every score.",
                caution=True,
            )
    return sheet
