"""The organiser's own steps, stored as 1, 2, 3 and so on."""

from readerlab.conduct.questions.ordinal import CONFIDENCE, Ordinal
from readerlab.core.phrases import when


class Steps(Ordinal):
    called, place = "steps", 1

    def choices(self) -> dict[int, str]:
        return dict(enumerate(self.steps or CONFIDENCE, 1))

    def lacks(self) -> str:
        return when(not self.steps, "its steps, lowest first, or a scale")
