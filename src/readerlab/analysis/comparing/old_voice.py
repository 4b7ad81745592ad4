"""How an analysis words its comparisons, for one criterion or for several.

A comparison's numbers are always those of its table: the level against its reference.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from readerlab.analysis.comparing.old_rows import comparison_name, evidence
from readerlab.analysis.comparing.old_scopes import Scopes
from readerlab.analysis.options import AnalysisOptions
from readerlab.core.phrases import when

Rows = Sequence[Any]
_OPENINGS = ("The ", "No ", "For ", "With ", "Scores ", "Perceived ")


def graded(is_higher: bool, options: AnalysisOptions, is_pairs: bool = False) -> str:
    """'higher' or 'lower', or else 'better' or 'worse' where we know which is which."""
    if options.direction or is_pairs:
        return "better" if is_higher == (options.sign > 0) else "worse"
    return "higher" if is_higher else "lower"


def allowing_for(new_readers: bool, said: str) -> str:
    """The conclusion's last sentence. What was `said` before may have named a narrower scope."""
    if not new_readers:
        return "This allows for new cases, but holds for these readers only."
    if re.search(r"or these (\d+ )?readers", said):
        return "All figures allow for new cases and, unless said otherwise, for new readers."
    return "This allows for variation between readers and between cases."


def led(lead: str, sentence: str) -> str:
    if not lead:
        return sentence
    is_ours = sentence.startswith(_OPENINGS)  # any other first word is a label
    return f"{lead}, {sentence[0].lower() if is_ours else sentence[0]}{sentence[1:]}"


def place_of(row: Any) -> str:
    """To go before a clause, where rows of several criteria or settings are told together."""
    places = filter(None, (getattr(row, name, "") for name in ("criterion", "place")))
    return "".join(f"for {place}, " for place in places)


@dataclass(frozen=True)
class Voice:
    level: float
    n_readers: int
    harmless: tuple[float, float]  # the effects too small to matter, on the estimates' scale
    clause: Callable[[Any, bool], str]  # of a significant row, and whether its p was adjusted
    number: Callable[[float], str]  # writes an estimate or a limit
    margin: Callable[[Rows, Rows], str] | None = None

    def in_both_scopes(self, plain: str, rows: Rows, own: Rows, setting: str = "") -> str:
        """`plain` says what `rows` show, in this `setting` of the other conditions if there is one.

        `own` are the same rows for these readers, or none.
        """
        is_many = len(rows) > 1

        def for_others(row: Any) -> str:
            name = f"{place_of(row)}{comparison_name(row)}: " if is_many else ""
            limits = self.number(row.low), self.number(row.high)
            return name + evidence(row, self.level, *limits, is_many)

        said = Scopes(rows, own, self.n_readers, self.level, self.harmless).in_words(
            plain, lambda row: place_of(row) + self.clause(row, is_many), for_others
        )
        said = led(when(setting, f"With {setting}"), said)
        if self.margin:
            return f"{led(when(setting, f'For {setting}'), self.margin(rows, own))} {said}"
        return said
