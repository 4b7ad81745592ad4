"""Non-inferiority and equivalence: the columns, the table and the sentence."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from readerlab.core.phrases import ABSENT, listed, p_statement, percent, when
from readerlab.core.result import Field
from readerlab.numerics.arrays import BoolArray
from readerlab.numerics.inference.intervals import holm

VERDICT_FIELDS = (
    Field("p_non_inferiority", "One-sided p", "p"),
    Field("non_inferior", "Non-inferiority", "text"),
    Field("p_equivalence", "One-sided p", "p"),
    Field("equivalent", "Equivalence", "text"),
)
_MOST_SPELLED_OUT = 4


def with_verdicts(table: pd.DataFrame, level: float) -> pd.DataFrame:
    """From `p_non_inferiority` and `p_equivalence`, adjusted over the rows that have them.

    Each is tested at half of 1 - level, so that it agrees with the two-sided interval.
    """

    def is_shown(column: str) -> BoolArray:
        p = table[column].to_numpy(float, copy=True)
        p[~np.isnan(p)] = holm(p[~np.isnan(p)])
        return p < (1 - level) / 2

    return table.assign(
        non_inferior=is_shown("p_non_inferiority"), equivalent=is_shown("p_equivalence")
    )


def margin_p_values(not_worse: float, not_better: float) -> dict[str, float]:
    """A row's columns, from the one-sided tests against the lower and the upper margin."""
    return {
        "p_non_inferiority": not_worse,
        "p_equivalence": float(np.maximum(not_worse, not_better)),
    }


def verdicts_in_words(table: pd.DataFrame) -> pd.DataFrame:
    """For a view with `VERDICT_FIELDS`."""
    words = {True: "Shown", False: "Not shown"}
    is_tested = table["p_non_inferiority"].notna()
    return table.assign(
        **{
            name: table[name].map(words).where(is_tested, ABSENT)
            for name in ("non_inferior", "equivalent")
        }
    )


def margin_sentence(
    rows: Sequence[Any],
    margin: str,
    level: float,
    pair: Callable[[Any], str],
    lower_limit: Callable[[Any], str],
    own: Sequence[Any] = (),
    side: str = "lower",
) -> str:
    """`pair` gives 'A to B'. `own` are the same rows for these readers only, if there are such.

    Where lower estimates are better, `side` is 'upper', and `lower_limit` gives that limit.
    """
    clauses = []
    for row in rows[:_MOST_SPELLED_OUT]:
        if np.isnan(row.p_non_inferiority):
            clauses.append(f"non-inferiority of {pair(row)} could not be tested")
            continue
        verdict = "was shown" if row.non_inferior else "was not shown"
        clauses.append(
            f"non-inferiority of {pair(row)} {verdict} ({side} {percent(level)} limit "
            f"{lower_limit(row)}; one-sided {p_statement(row.p_non_inferiority)})"
            f"{_besides(row, level)}"
        )
    rest = rows[_MOST_SPELLED_OUT:]
    shown = listed(pair(row) for row in rest if row.non_inferior) or "none"
    only_here = [
        f"{pair(mine)} ({side} limit {lower_limit(mine)})"
        for row, mine in zip(rows, own, strict=False)
        if mine.non_inferior and not row.non_inferior
    ]
    adjusted = when(len(rows) > 1, " and adjusted for the number of pairs")
    return (
        f"With a margin of {margin}{adjusted}, {'; '.join(clauses)}."
        + when(rest, f" Among the other pairs, it was shown of {shown}.")
        + when(
            only_here,
            f" For these readers only, it was shown of "
            f"{listed(only_here, most=_MOST_SPELLED_OUT)}, which does not say "
            "that it holds for other readers.",
        )
    )


def _besides(row: Any, level: float) -> str:
    tail = (1 - level) / 2
    if row.equivalent:
        return ", as was equivalence"
    if row.non_inferior:  # a level that is clearly better need not be equivalent
        return when(not row.p_adjusted < 1 - level, ", but not equivalence")
    if row.p_non_inferiority < tail:
        return ", though it would be without the adjustment"
    return when(
        row.p_non_inferiority > 1 - tail, ", and the whole interval is worse than the margin"
    )
