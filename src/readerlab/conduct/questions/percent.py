"""Confidence from 0 to 100, of which only the ends have labels."""

from readerlab.conduct.questions.ordinal import CONFIDENCE, Ordinal


class Percent(Ordinal):
    called, place = "0-100", 4
    control = "slider"
    n_labels = 2

    def choices(self) -> dict[int, str]:
        return dict(zip((0, 100), self.steps or CONFIDENCE[::4], strict=True))

    def values(self) -> range:
        return range(101)
