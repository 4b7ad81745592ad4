"""A comparison in its two scopes: for new readers, and for the study's own readers.

`comparisons` holds the first and `these_readers` the second, row for row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from readerlab.core.phrases import when
from readerlab.numerics.inference.pooling import FEW_READERS

INCONCLUSIVE = "The result is inconclusive."
THESE_READERS_CAPTION = "The same for these readers only, on new cases."
THESE_READERS_METHOD = "A second analysis took the readers as fixed, and holds for them only."

_MOST_SPELLED_OUT = 3


def is_left_open(general: Sequence[Any], own: Sequence[Any], level: float) -> bool:
    """Whether a comparison is significant in neither scope, and so could be misread as equality."""
    return any(
        row.p_adjusted >= 1 - level and not mine.p_adjusted < 1 - level
        for row, mine in zip(general, own or general, strict=True)
    )


@dataclass(frozen=True)
class Scopes:
    """One family of comparisons. Without `own` rows there is one scope only."""

    general: Sequence[Any]
    own: Sequence[Any]
    n_readers: int
    level: float
    harmless: tuple[float, float]  # the effects too small to matter, on the estimates' scale

    def _is_found(self, row: Any) -> bool:
        return bool(row.p_adjusted < 1 - self.level)

    @property
    def _is_any_general(self) -> bool:
        return any(map(self._is_found, self.general))

    @property
    def only_here(self) -> list[tuple[Any, Any]]:
        """The (general, own) rows that are significant for these readers alone, clearest first."""
        pairs = zip(self.general, self.own, strict=True) if self.own else ()
        found = [pair for pair in pairs if self._is_found(pair[1]) and not self._is_found(pair[0])]
        return sorted(found, key=lambda pair: pair[1].p)

    @property
    def is_borderline(self) -> bool:
        """Readers who agree by luck can make the test for new ones the sharper."""
        pairs = zip(self.general, self.own, strict=False)
        return any(self._is_found(row) and own.p_adjusted >= 1 - self.level for row, own in pairs)

    @property
    def leads_with_these_readers(self) -> bool:
        """With more readers the test for new ones has power, so its answer comes first."""
        return bool(self.only_here) and self.n_readers <= FEW_READERS and not self._is_any_general

    @property
    def is_inconclusive(self) -> bool:
        """Nothing was shown, and an interval has room for an effect that would matter."""
        least, largest = self.harmless
        is_wide = any(row.low < least or row.high > largest for row in self.general)
        is_settled = any(getattr(row, "non_inferior", False) for row in self.general)
        return is_wide and not (is_settled or self._is_any_general)

    def in_words(
        self, plain: str, clause: Callable[[Any], str], for_others: Callable[[Any], str]
    ) -> str:
        """`plain` is the sentence for new readers. `clause` words a significant row of `own`.
        `for_others` gives a general row's interval and p-value.
        """
        shown = self.only_here[:_MOST_SPELLED_OUT]
        clauses = "; ".join(clause(own) for _, own in shown)
        rest = when(len(self.only_here) > len(shown), " The table has the other pairs.")
        these = f"these {self.n_readers} readers"
        if self.leads_with_these_readers:
            details = "; ".join(for_others(general) for general, _ in shown)
            return (
                f"The result is clear for {these}: {clauses}.{rest} They are too few to say "
                f"whether it holds for other readers (for new readers, {details})."
            )
        said = when(self.is_inconclusive, f"{INCONCLUSIVE} ") + plain
        said += when(
            self.is_borderline,
            f" {'One such difference' if len(self.general) > 1 else 'It'} was not significant for "
            f"{these} on new cases, so treat it as borderline.",
        )
        return said + when(
            shown,
            f" For {these} only, {clauses}; they are too few, or differ too much, to say whether "
            f"that holds for other readers.{rest}",
        )
