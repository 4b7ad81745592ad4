"""No or yes, stored as 0 and 1."""

from readerlab.conduct.questions.ordinal import Ordinal


class YesNo(Ordinal):
    called, place = "yes/no", 2
    n_labels = 2

    def choices(self) -> dict[int, str]:
        return dict(enumerate(self.steps or ("No", "Yes")))
