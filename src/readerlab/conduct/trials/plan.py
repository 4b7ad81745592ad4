"""A psychophysics study as it is fixed before reading starts."""

from collections.abc import Iterator
from typing import Any

from readerlab.conduct.protocol.common import Value
from readerlab.conduct.protocol.trial_study import TrialProtocol
from readerlab.core.phrases import counted, listed


class TrialPlan(Value):
    protocol: TrialProtocol
    files: dict[str, str] = {}  # the checksum of each of the user's patches and signals

    @property
    def cases(self) -> dict[str, Any]:
        """Its trials are generated, so it has no case list."""
        return {}

    @property
    def excluded_cases(self) -> set[str]:
        return set()

    @property
    def is_adaptive(self) -> bool:
        """Whether the schedule holds more trials than may be needed."""
        return any(each.reversals for each in self.protocol.staircases)

    @property
    def conditions(self) -> list[str]:
        """In the protocol's order, which is in each trial's label and seed."""
        return list(self.protocol.conditions)

    @property
    def washout_days(self) -> float:
        return 0

    @property
    def command(self) -> str:
        return self.protocol.analysis.command or "psychometric"

    def easiest_level(self, condition: str) -> float:
        starts = [each.start for each in self.protocol.staircases_of(condition)]
        return max([*starts, *self.protocol.levels(condition)])

    def outline(self) -> str:
        protocol = self.protocol
        method = counted(len(protocol.staircases), "staircase") if protocol.staircases else ""
        return (
            f"{protocol.title} ({protocol.task}, {method or 'constant stimuli'}): "
            f"{counted(len(protocol.readers), 'reader')}, under {listed(self.conditions)}."
        )

    def analysis_misfits(self) -> Iterator[str]:
        if self.command not in {"psychometric", "mrmc"}:
            yield "the command for a psychophysics study is psychometric or mrmc."
        if self.command == "mrmc" and (reason := self.protocol.why_not_mrmc()):
            yield f"mrmc does not suit this study: {reason}."
