"""Confidence from 1 to 5."""

from readerlab.conduct.questions.ordinal import CONFIDENCE, Ordinal


class FivePoint(Ordinal):
    called, place = "5-point", 3
    n_labels = 5

    def choices(self) -> dict[int, str]:
        return dict(enumerate(self.steps or CONFIDENCE, 1))
