"""What a type of question must say, and its two uses: for a question, and to rate marks."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar

from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    SerializeAsAny,
    create_model,
    field_validator,
)

from readerlab.conduct.values import Amendable, Json, Label, Text, Variant, kinds_in
from readerlab.core.phrases import listed, quoted

NOT_ASSESSABLE = "not assessable"
Answer = JsonValue  # as the browser sends it and the store keeps it


class Scale(Variant):
    """A type of question. Its fields are its settings in the protocol."""

    control: ClassVar[str]  # the module in web/questions
    is_score: ClassVar[bool] = True  # else no analysis takes it, and it stands beside the scores
    endings: ClassVar[tuple[str, ...]] = ("",)  # of its columns' headings; a score's comes first
    reading_options: ClassVar[Json] = {}  # what an analysis must be told about its scores

    text: Amendable[Text] = ""
    scale: str = "steps"

    @abstractmethod
    def accepts(self, answer: Answer) -> bool: ...

    @abstractmethod
    def simulated(self, height: float) -> Answer:
        """A simulated reader's answer, from 0 for the lowest to under 1 for the highest."""

    @property
    def n_grades(self) -> int:
        """How many a simulated reader tells apart."""
        return 5

    def lacks(self) -> str:
        """What the protocol has yet to say, in words that follow 'needs'."""
        return ""

    def for_browser(self) -> Json:
        """With the type's own settings, but not the question's name."""
        return {"type": self.control, **self.model_dump(exclude={"name", "not_assessable"})}

    def cells(self, answer: Answer) -> Sequence[object]:
        """One for each of `endings`."""
        return [answer]

    def methods(self) -> str:
        """A sentence for the methods paragraph."""
        return ""

    def analysis_misfits(
        self, options: Mapping[str, Any], analysed: Sequence["Scale"]
    ) -> Iterator[str]:
        yield from ()

    def means_the_same_as(self, earlier: "Scale") -> bool:
        """Whether answers that were given on the earlier scale can be read on this one."""
        was, now = (each.model_dump(exclude=each.amendable()) for each in (earlier, self))
        return was == now

    @field_validator("scale", mode="before")
    @classmethod
    def _is_known(cls, scale: object) -> object:
        if str(scale) not in question_types():
            raise ValueError(f"should be {listed(map(quoted, question_types()), 'or', 100)}")
        return scale

    @classmethod
    @cache
    def of_type(cls, kind: type["Scale"]) -> Any:
        """This use of a scale, with that type's settings and methods."""
        return create_model(cls.__name__, __base__=(cls, kind))

    @classmethod
    def _read(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        types = question_types()
        kind = types.get(str(given.get("scale"))) or types[cls.model_fields["scale"].default]
        return cls.of_type(kind).model_validate(given)


def question_types() -> dict[str, type[Scale]]:
    return kinds_in("readerlab.conduct.questions", Scale)


class Question(Scale):
    name: Label  # for the organiser; readers see only the text
    text: Amendable[Annotated[Text, Field(min_length=1)]]
    not_assessable: Amendable[bool] = False

    @property
    def headings(self) -> list[str]:
        return [f"answer_{self.name}{ending}" for ending in self.endings]

    def row(self, answer: Answer, is_analysed: bool) -> Json:
        """Its part of a row of the ratings table."""
        headings = ["score", *self.headings[1:]] if is_analysed else self.headings
        if answer == NOT_ASSESSABLE:
            return dict.fromkeys(headings, answer)
        return dict(zip(headings, self.cells(answer), strict=True))


class Marking(Scale):
    text: Amendable[Text] = "Mark each finding and rate it."
    scale: str = "0-100"
    most: Amendable[Annotated[int, Field(ge=1, le=200)]] = 50


AnyQuestion = Annotated[SerializeAsAny[Question], BeforeValidator(Question._read)]
AnyMarking = Annotated[SerializeAsAny[Marking], BeforeValidator(Marking._read)]
