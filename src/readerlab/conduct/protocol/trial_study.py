"""The protocol of a study in which readers detect a known signal in generated images."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from readerlab.conduct.protocol.common import (
    BaseProtocol,
    Label,
    Positive,
    Sittings,
    Value,
    require_distinct,
)
from readerlab.core.kinds import OBSERVER_LABELS, ObserverName
from readerlab.imaging.generated.channels import ChannelName
from readerlab.imaging.generated.stimulus_settings import PixelValue, Stimulus
from readerlab.numerics.psychometric.staircase import Staircase, constant_levels
from readerlab.ratings.sheets.cells import cell_text
from readerlab.ratings.sheets.labels import first_twins

_LARGEST_SIDE = 2048


class Pilot(Value):
    threshold: Positive
    pc: float
    slope: float | None = None
    count: int = 6


class Condition(Stimulus):
    """A stimulus, with its files and its levels."""

    patches: str | None = None
    signal_file: str | None = None
    levels: Annotated[tuple[Positive, ...], Field(max_length=100)] = ()
    pilot: Pilot | None = None
    start: Positive | None = None  # in place of each staircase's own


class TrialDesign(Sittings):
    alternatives: Annotated[int, Field(ge=2, le=9)] = 2
    steps: Annotated[int, Field(ge=3, le=9)] = 5  # of a rating
    trials_per_level: Annotated[int, Field(ge=2, le=10_000)] = 40
    training: Annotated[int, Field(ge=0, le=10_000)] = 10
    mixed: bool = False


class Screen(Value):
    zoom: Annotated[int, Field(ge=1, le=16)] = 1
    surround: PixelValue = 128
    reference: bool = True
    fiducials: bool = True
    feedback: bool = True
    adaptation_seconds: Annotated[float, Field(ge=0, le=3600)] = 0
    pause_ms: Annotated[int, Field(ge=0, le=10_000)] = 300
    distance_cm: Annotated[float, Field(ge=10, le=1000)] | None = None
    pitch_mm: Annotated[float, Field(ge=0.02, le=2)] | None = None


class TrialProtocol(BaseProtocol):
    task: Literal["afc", "yes/no", "rating"]
    conditions: Annotated[dict[Label, Condition], Field(min_length=1, max_length=50)]
    staircases: Annotated[tuple[Staircase, ...], Field(max_length=20)] = ()
    design: TrialDesign = TrialDesign()
    screen: Screen = Screen()
    observers: tuple[ObserverName, ...] = ()
    channels: ChannelName | None = None

    @model_validator(mode="before")
    @classmethod
    def _share_the_stimulus(cls, given: Any) -> Any:
        """[stimulus] holds what all conditions have unless they say otherwise."""
        given = dict(given)
        shared, own = given.pop("stimulus", {}), given.get("conditions") or {"Signal": {}}
        if not isinstance(own, dict) or not all(
            isinstance(e, dict) for e in [shared, *own.values()]
        ):
            raise ValueError("[stimulus] and each [conditions.NAME] must be a section")
        require_distinct([cell_text(name) for name in own], "condition")
        return given | {"conditions": {name: shared | each for name, each in own.items()}}

    @property
    def n_images(self) -> int:
        return self.design.alternatives if self.task == "afc" else 1

    def right_answer(self, target: int) -> int:
        """Images are numbered from 1; with one image, the target is whether it has the signal."""
        return target + 1 if self.task == "afc" else target

    def why_not_mrmc(self) -> str:
        if self.staircases:
            return "a staircase holds the proportion correct steady"
        if len({self.levels(name) for name in self.conditions}) > 1:
            return "its conditions have different levels"
        return ""

    def levels(self, name: str) -> tuple[float, ...]:
        condition = self.conditions[name]
        if pilot := condition.pilot:
            alternatives = self.design.alternatives
            return constant_levels(
                pilot.threshold, pilot.pc, alternatives, pilot.slope, pilot.count
            )
        return condition.levels

    def staircases_of(self, name: str) -> list[Staircase]:
        start = self.conditions[name].start
        return [replace(each, start=start or each.start) for each in self.staircases]

    def contradictions(self) -> Iterator[str]:
        if self.task != "afc" and self.design.alternatives != 2:
            yield "design.alternatives is for the task afc"
        if self.task != "rating" and self.design.steps != TrialDesign().steps:
            yield "design.steps is for the task rating"
        if self.channels and "cho" not in self.observers:
            yield "channels is for the observer cho"
        if "alternatives" in self.analysis.options:
            yield "alternatives belongs under [design]"
        if self.task == "rating" and self.staircases:
            yield "a staircase needs right and wrong answers, so the task afc or yes/no"
        names = [*self.readers, *(OBSERVER_LABELS[name] for name in self.observers)]
        is_taken = set(self.readers) & set(OBSERVER_LABELS.values())
        if is_taken or first_twins([name.casefold() for name in names]):
            yield "each reader and model observer needs its own name"
        for name, condition in self.conditions.items():
            if sum(map(bool, (self.staircases, condition.levels, condition.pilot))) != 1:
                yield f"{name} needs just one of levels, pilot and [[staircases]]"
            if condition.start and not self.staircases:
                yield f"{name}: start is for [[staircases]]"
            if condition.size * self.screen.zoom > _LARGEST_SIDE:
                yield (
                    f"{name}: size times zoom is over {_LARGEST_SIDE:,} pixels, which fits no "
                    "screen"
                )
            try:
                self.levels(name)
                for staircase in self.staircases_of(name):
                    staircase.check_above_chance(self.design.alternatives)
            except ValueError as error:
                yield f"{name}: {str(error).rstrip('.')}"
