"""Errors that a user can fix. The command line shows them without a traceback."""


class ReaderlabError(Exception):
    """Says where the problem is, what it is and what to do."""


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
