"""Errors that a user can fix. The command line shows them without a traceback."""


class ReaderlabError(Exception):
    """Says where the problem is, what it is and what to do."""


class RatingsError(ReaderlabError):
    """The ratings cannot be read, or contradict themselves."""


class OptionError(ReaderlabError):
    """An option is malformed, or does not suit these ratings."""


class AnalysisError(ReaderlabError):
    """The ratings are sound but cannot answer the question asked."""
