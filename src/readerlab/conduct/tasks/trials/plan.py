"""A psychophysics study as it is fixed before reading starts."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from readerlab.conduct.plans.changes import differing
from readerlab.conduct.plans.plan import StudyPlan, tasks_taking
from readerlab.conduct.protocol.trial_study import TrialDesign, TrialProtocol
from readerlab.core.kinds import OBSERVER_LABELS
from readerlab.core.phrases import counted, listed, when
from readerlab.ratings.sheets.labels import first_twins

_LARGEST_SIDE = 2048


class TrialPlan(StudyPlan):
    commands = ("psychometric", "mrmc")
    unit = "trial"
    generates_images = True

    protocol: TrialProtocol
    files: dict[str, str] = {}  # the checksum of each of the user's patches and signals

    @property
    def n_images(self) -> int:
        """With one, a trial's target is whether it has the signal; with more, which has, from 0."""
        return 1

    @property
    @abstractmethod
    def values(self) -> list[int]:
        """The answers that a reader can give."""

    @property
    @abstractmethod
    def what_readers_did(self) -> str: ...

    @abstractmethod
    def simulated(self, noise: np.ndarray, d_prime: float, target: int) -> int:
        """The answer of a reader who has this standard normal noise for each image."""

    def right_answer(self, target: int) -> int:
        return target

    def is_correct(self, value: int, target: int) -> bool | None:
        return value == self.right_answer(target)

    @property
    def is_rated(self) -> bool:
        """Otherwise the table has the answers as right or wrong."""
        return self.n_images == 1 and not self.protocol.staircases

    @property
    def at_most(self) -> str:
        return when(any(each.reversals for each in self.protocol.staircases), "at most ")

    @property
    def conditions(self) -> list[str]:
        """In the protocol's order, which is in each trial's label and seed."""
        return list(self.protocol.conditions)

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

    def contradictions(self) -> Iterator[str]:
        protocol, usual = self.protocol, TrialDesign()
        yield from self.misplaced(
            {
                "design.alternatives": protocol.design.alternatives != usual.alternatives,
                "design.steps": protocol.design.steps != usual.steps,
            }
        )
        if protocol.channels and "cho" not in protocol.observers:
            yield "channels is for the observer cho"
        if "alternatives" in protocol.analysis.options:
            yield "alternatives belongs under [design]"
        if protocol.staircases and "staircases" not in self.takes:
            suited = listed(tasks_taking("staircases"), "or")
            yield f"a staircase needs right and wrong answers, so the task {suited}"
        names = [*protocol.readers, *(OBSERVER_LABELS[name] for name in protocol.observers)]
        is_taken = set(protocol.readers) & set(OBSERVER_LABELS.values())
        if is_taken or first_twins([name.casefold() for name in names]):
            yield "each reader and model observer needs its own name"
        for name, condition in protocol.conditions.items():
            if sum(map(bool, (protocol.staircases, condition.levels, condition.pilot))) != 1:
                yield f"{name} needs just one of levels, pilot and [[staircases]]"
            if condition.start and not protocol.staircases:
                yield f"{name}: start is for [[staircases]]"
            if condition.size * protocol.screen.zoom > _LARGEST_SIDE:
                yield (
                    f"{name}: size times zoom is over {_LARGEST_SIDE:,} pixels, which fits no "
                    "screen"
                )
            try:
                protocol.levels(name)
                for staircase in protocol.staircases_of(name):
                    staircase.check_above_chance(protocol.design.alternatives)
            except ValueError as error:
                yield f"{name}: {str(error).rstrip('.')}"

    def differences(self, old: "TrialPlan") -> list[str]:
        return [f"the file {name}" for name in differing(old.files, self.files)]

    def forbidden(self, history: Sequence["TrialPlan"]) -> Iterator[str]:
        if history[-1].files != self.files:
            yield "The patches and the signal cannot change once reading has begun."

    def page(self) -> object:
        # The page asks the reader for these two.
        screen = self.protocol.screen.model_dump(exclude={"distance_cm", "pitch_mm"})
        return [self.protocol.instructions, screen]

    def repeats_images(self, cases: Collection[str], seed: int) -> bool:
        return bool(cases) and seed == self.protocol.seed

    def analysis_misfits(self) -> Iterator[str]:
        if self.command not in self.commands:
            yield "the command for a psychophysics study is psychometric or mrmc."
        if self.command == "mrmc" and (reason := self.protocol.why_not_mrmc()):
            yield f"mrmc does not suit this study: {reason}."
