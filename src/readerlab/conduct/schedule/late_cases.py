"""Where a case that is added, or returns, goes in what remains of a reader's schedule."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from readerlab.conduct.schedule.showings import Lateness, Showing

_LEAST_APART = 5  # other cases between two showings; with fewer, the reader must take a pause


@dataclass
class Turn:
    """One showing with any aided step: either stored, as `ids`, or still to be, as `steps`."""

    case: str
    round: int
    repeat: int
    is_late: bool
    ids: list[int] = field(default_factory=list)
    steps: list[Showing] = field(default_factory=list)


class Remainder:
    """A reader's test turns, of which those before `start` have been shown and cannot move."""

    def __init__(self, turns: list[Turn], start: int, has_washout: bool) -> None:
        self.turns, self.start, self.has_washout = turns, start, has_washout
        self._round = max((each.round for each in turns[:start] if not each.is_late), default=0)
        self._seen = {each.case for each in turns[:start]}
        self._is_within_round = bool(self._places_in(self._round))

    def add(self, showings: Sequence[Showing], version: int, rng: np.random.Generator) -> None:
        """Every case's first showing is placed before any second, so they keep each other apart."""
        by_case = _turns_by_case(showings)
        apart = max(len({each.case for each in self.turns} | set(by_case)) // 2, 1)
        least = min(apart, _LEAST_APART)
        while by_case := {case: own for case, own in by_case.items() if own}:
            latest = {each.case: index for index, each in enumerate(self.turns)}
            for case in sorted(by_case, key=lambda case: latest.get(case, -1)):
                n_left = sum(each.repeat == 1 for each in by_case[case])
                turn, before = by_case[case].pop(0), self._latest(case)
                turn.round = self._round_of(turn, before)
                if turn.repeat > 1:
                    index = len(self.turns)
                    if before is None or index - before <= least:
                        continue  # it would be noticed
                elif self.has_washout:
                    index = self._within_rounds(turn, before, apart, rng)
                else:
                    index = self._spread_out(before, n_left, apart, rng)
                about = Lateness(version, least)._asdict()
                turn.steps = [replace(each, round=turn.round, trial=about) for each in turn.steps]
                self.turns.insert(index, turn)

    def _latest(self, case: str) -> int | None:
        places = (i for i in reversed(range(len(self.turns))) if self.turns[i].case == case)
        return next(places, None)

    def _round_of(self, turn: Turn, before: int | None) -> int:
        if before is None:
            return self._round
        last = self.turns[before].round
        return last if turn.repeat > 1 else max(last + 1, self._round)

    def _places_in(self, number: int) -> list[int]:
        """Of the round's own first readings that are still to come."""
        return [
            index
            for index, each in enumerate(self.turns[self.start :], self.start)
            if (each.round, each.repeat, each.is_late) == (number, 1, False)
        ]

    def _spread_out(
        self, before: int | None, n_left: int, apart: int, rng: np.random.Generator
    ) -> int:
        """At random, within a share of what remains that leaves room for its later showings."""
        first = self.start if before is None else max(self.start, before + 1 + apart)
        room = max(len(self.turns) - first - (n_left - 1) * apart, 0)
        return min(first + int(rng.integers(room // n_left + 1)), len(self.turns))

    def _within_rounds(
        self, turn: Turn, before: int | None, apart: int, rng: np.random.Generator
    ) -> int:
        """A case that joins a round before its end shares the washouts of the others.

        Any other waits for its own, and so comes last in a round, where it holds nothing up.
        """
        places = self._places_in(turn.round)
        if self._is_within_round and places and turn.case not in self._seen:
            first = places[0]
            if before is not None:  # never as the one that opens a round
                first = max(first + 1, min(before + 1 + apart, places[-1]), before + 1)
            return int(rng.integers(first, max(first, places[-1]) + 1))
        if before is None:
            return self.start
        ends = (i + 1 for i, each in enumerate(self.turns) if each.round <= turn.round)
        return max(self.start, *ends)


def _turns_by_case(showings: Sequence[Showing]) -> dict[str, list[Turn]]:
    by_case: dict[str, list[Turn]] = {}
    for each in showings:
        own = by_case.setdefault(each.case, [])
        if not each.follows:
            own.append(Turn(each.case, each.round, each.repeat, is_late=True))
        own[-1].steps.append(each)
    return by_case
