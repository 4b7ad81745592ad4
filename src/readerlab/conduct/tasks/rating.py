"""Readers rate how sure they are that one image holds a known signal."""

from readerlab.conduct.tasks.yes_no import YesNoTrials


class RatingTrials(YesNoTrials):
    called, place = "rating", 7
    takes = {"design.steps"}

    @property
    def values(self) -> list[int]:
        return list(range(1, self.protocol.design.steps + 1))

    @property
    def what_readers_did(self) -> str:
        return f"rated in {len(self.values)} steps whether an image held a known signal"

    def is_correct(self, value: int, target: int) -> None:
        return None
