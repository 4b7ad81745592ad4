"""Errors that a user can fix. The command line shows them without a traceback."""

from dataclasses import dataclass

from readerlab.core.mentions import Wording, in_python, mentions_in, worded


@dataclass(frozen=True)
class Problem:
    """What is wrong, in no front end's terms: `message` has options as mentions."""

    message: str

    @property
    def options(self) -> tuple[str, ...]:
        """Those that it names, so that a form can point to their fields."""
        named = (name for each in mentions_in(self.message) for name in each.options)
        return tuple(dict.fromkeys(named))

    def worded(self, wording: Wording) -> str:
        return worded(self.message, wording)


class ReaderlabError(Exception):
    """Says where the problem is, what it is and what to do.

    As text it is worded for Python. To quote it in another message, take `message`.
    """

    def __init__(self, message: object = "") -> None:
        self.problem = Problem(str(message))
        super().__init__(self.problem.worded(in_python))

    @property
    def message(self) -> str:
        return self.problem.message


class RatingsError(ReaderlabError):
    """The ratings cannot be read, or contradict themselves."""


class OptionError(ReaderlabError):
    """An option is malformed, or does not suit these ratings."""


class AnalysisError(ReaderlabError):
    """The ratings are sound but cannot answer the question asked."""


class ImageError(ReaderlabError):
    """An image file cannot be decoded, or cannot be shown as it is."""


class StudyError(ReaderlabError):
    """A study's folder is not in order, or the step is not allowed now."""


class StoreError(StudyError):
    """A study's database cannot be read or written. Nothing of the failed step was stored."""
