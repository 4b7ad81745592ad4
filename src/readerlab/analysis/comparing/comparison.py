"""One level against another: its numbers, whom they hold for, and the verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import zip_longest
from math import isnan, nan
from typing import Self, TypeVar, cast

import numpy as np

from readerlab.analysis.comparing.levels import versus
from readerlab.numerics.inference.intervals import holm


class Scope(Enum):
    """Whom a result holds for."""

    NEW_READERS_AND_CASES = auto()
    THESE_READERS = auto()
    THESE_CASES = auto()
    THESE_READERS_AND_CASES = auto()


@dataclass(frozen=True)
class Hypothesis:
    """A difference is always tested. With a margin, so are non-inferiority and equivalence."""

    confidence: float
    margin: float | None = None  # as the user gave it

    @property
    def alpha(self) -> float:
        return 1 - self.confidence

    @property
    def tail(self) -> float:
        """Of a one-sided test, so that it agrees with the two-sided interval."""
        return self.alpha / 2


class Verdict(Enum):
    DIFFERENT = auto()
    BORDERLINE = auto()  # for new readers but not for these, who agreed by luck
    THESE_READERS_ONLY = auto()
    OPEN = auto()  # significant in neither scope, which could be misread as equality
    UNTESTED = auto()


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """An analysis adds its further columns in a subclass. What could not be estimated is NaN."""

    factor: str
    level: str
    reference: str
    scope: Scope
    hypothesis: Hypothesis
    estimate: float = nan
    se: float = nan
    df: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    p_adjusted: float = nan
    p_non_inferiority: float = nan
    p_equivalence: float = nan
    non_inferior: bool = False
    equivalent: bool = False
    within: str = ""  # the setting of the other conditions
    places: tuple[str, ...] = ()  # its criterion or setting, among comparisons of several
    twin: "Comparison | None" = None

    @property
    def own(self) -> Self | None:
        """The same for these readers only, where that is a second scope."""
        return cast("Self | None", self.twin)

    @property
    def name(self) -> str:
        return versus(self.factor, self.level, self.reference, self.within)

    @property
    def is_tested(self) -> bool:
        return not isnan(self.p)

    @property
    def is_significant(self) -> bool:
        return bool(self.p_adjusted < self.hypothesis.alpha)

    @property
    def verdict(self) -> Verdict:
        own = self.own or self
        if self.is_significant:
            is_doubted = own.is_tested and not own.is_significant
            return Verdict.BORDERLINE if is_doubted else Verdict.DIFFERENT
        if own.is_significant:
            return Verdict.THESE_READERS_ONLY
        return Verdict.OPEN if self.is_tested else Verdict.UNTESTED


Compared = TypeVar("Compared", bound=Comparison)


def margin_p_values(not_worse: float, not_better: float) -> dict[str, float]:
    """A comparison's fields, from the one-sided tests against the lower and the upper margin."""
    return {
        "p_non_inferiority": not_worse,
        "p_equivalence": float(np.maximum(not_worse, not_better)),
    }


def as_one_family(comparisons: Sequence[Compared]) -> list[Compared]:
    """With p-values and verdicts adjusted over all of them, by Holm's method."""
    adjusted = holm(np.array([each.p for each in comparisons]))
    family = [replace(each, p_adjusted=p) for each, p in zip(comparisons, adjusted, strict=True)]
    return with_margin_verdicts(family)


def with_margin_verdicts(family: Sequence[Compared]) -> list[Compared]:
    """Adjusted over those that could be tested against their margin."""
    if not any(each.hypothesis.margin for each in family):
        return list(family)

    def are_shown(p_values: Iterable[float]) -> list[bool]:
        p = np.fromiter(p_values, float)
        p[~np.isnan(p)] = holm(p[~np.isnan(p)])
        return (p < family[0].hypothesis.tail).tolist()

    non_inferior = are_shown(each.p_non_inferiority for each in family)
    equivalent = are_shown(each.p_equivalence for each in family)
    return [
        replace(each, non_inferior=non_inferior[index], equivalent=equivalent[index])
        for index, each in enumerate(family)
    ]


def in_both_scopes(general: Sequence[Compared], own: Sequence[Compared]) -> list[Compared]:
    """Give each comparison for new readers its twin for these, if `own` has them."""
    return [
        replace(each, twin=twin) if each.scope is Scope.NEW_READERS_AND_CASES else each
        for each, twin in zip_longest(general, own)
    ]
