"""The protocol of a study in which readers grade, rate or mark images."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from readerlab.conduct.protocol.common import (
    BaseProtocol,
    Count,
    Label,
    Positive,
    Sittings,
    Text,
    Value,
    require_distinct,
)
from readerlab.conduct.protocol.questions import Marking, Question
from readerlab.core.kinds import DesignKind

ImageTask = Literal["grading", "pairs", "roc", "froc"]
Tool = Literal["window", "zoom", "cine", "scale", "counter"]
CentreAndWidth = tuple[float, Positive]
Box = tuple[Count, Count, Count, Count]  # left, top, right, bottom; in pixels, ends included


class Design(Sittings):
    kind: DesignKind = "crossed"
    groups: Annotated[int, Field(ge=2)] = 2
    readers_per_case: Annotated[int, Field(ge=2)] = 2
    cases: Count | None = None  # as planned
    same_cases: bool = True
    stratify: tuple[Label, ...] = ()
    pairs: tuple[tuple[Label, Label], ...] = ()
    washout_days: Annotated[float, Field(ge=0, le=3650)] | None = None
    repeats: Annotated[float, Field(ge=0, le=1)] = 0
    corrections: bool = False


class Viewer(Value):
    window: CentreAndWidth | Literal["header"] | None = None
    presets: Annotated[dict[Label, CentreAndWidth], Field(max_length=12)] = {}
    tools: tuple[Tool, ...] = get_args(Tool)
    interpolation: Literal["linear", "none"] = "linear"
    start: Literal["fit", "actual pixels"] = "fit"
    views: tuple[Label, ...] = ()
    comment: bool = True


class Mask(Value):
    box: Box
    case: Label | None = None
    condition: Label | None = None
    view: Label | None = None

    @model_validator(mode="after")
    def _is_a_box(self) -> Self:
        if self.box[0] > self.box[2] or self.box[1] > self.box[3]:
            raise ValueError("a box is [left, top, right, bottom]")
        return self

    def covers(self, case: str, condition: str, view: str) -> bool:
        own = zip((self.case, self.condition, self.view), (case, condition, view), strict=True)
        return all(wanted in {None, label} for wanted, label in own)


def boxes_on(masks: Iterable[Mask], key: tuple[str, str, str]) -> list[Box]:
    """`key` is an image's case, condition and view."""
    return [mask.box for mask in masks if mask.covers(*key)]


class Aid(Value):
    version: Annotated[Text, Field(min_length=1)]
    mode: Literal["sequential", "crossover"] = "sequential"


class ImageProtocol(BaseProtocol):
    task: ImageTask
    design: Design = Design()
    questions: Annotated[tuple[Question, ...], Field(max_length=50)] = ()
    regions: Annotated[tuple[Label, ...], Field(max_length=50)] = ()
    marks: Marking | None = None
    aid: Aid | None = None
    viewer: Viewer = Viewer()
    masks: Annotated[tuple[Mask, ...], Field(max_length=100_000)] = ()

    @model_validator(mode="after")
    def _labels_are_distinct(self) -> Self:
        require_distinct([question.name for question in self.questions], "question")
        require_distinct(self.regions, "region")
        return self

    @property
    def has_truth(self) -> bool:
        return self.task in {"roc", "froc"}

    @property
    def is_pair(self) -> bool:
        return self.task == "pairs"

    @property
    def is_sequential(self) -> bool:
        return self.aid is not None and self.aid.mode == "sequential"

    @property
    def is_crossover(self) -> bool:
        return self.aid is not None and self.aid.mode == "crossover"

    @property
    def sends_pixel_size(self) -> bool:
        """The browser needs it for a scale bar, and to show a pair's sides equally large."""
        return "scale" in self.viewer.tools or self.is_pair

    @property
    def asked(self) -> list[tuple[str, Question]]:
        """Each region with each question, in the order of an answer's responses."""
        return [(region, each) for region in self.regions or ("",) for each in self.questions]

    def contradictions(self) -> Iterator[str]:
        design, n_readers = self.design, self.n_seats
        if self.task == "froc" and not self.marks:
            yield "a froc study needs a [marks] section"
        if self.task != "froc" and not self.questions:
            yield f"a {self.task} study needs at least one [[questions]] section"
        for name in ("marks", "aid"):
            if getattr(self, name) and not self.has_truth:
                yield f"[{name}] is for the tasks roc and froc"
        if self.regions and (self.task != "roc" or self.marks):
            yield "regions are for the task roc, without [marks]"
        if design.pairs and not self.is_pair:
            yield "design.pairs is for the task pairs"
        for question in self.questions:
            if self.is_pair and question.scale != "steps":
                yield f"question {question.name}: pairs are compared in steps, from left to right"
            if question.scale == "steps" and not question.steps and not self.is_pair:
                yield f"question {question.name} needs its steps, lowest first, or a scale"
        if design.kind == "split-plot" and n_readers < 2 * design.groups:
            yield f"{design.groups} groups need at least {2 * design.groups} readers"
        if design.kind == "hybrid" and n_readers <= design.readers_per_case:
            yield "design.readers_per_case must be less than the number of readers"
        if self.analysis.question not in {None, *(question.name for question in self.questions)}:
            yield f"analysis.question is {self.analysis.question}, and no question has that name"
