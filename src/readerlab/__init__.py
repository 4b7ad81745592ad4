"""Analyse medical-imaging reader studies. `readerlab COMMAND FILE` is `readerlab.COMMAND(file)`."""

from readerlab.api.commands import agreement, analyze, convert, mrmc, roc, vgc, vgr
from readerlab.api.planning import power, simulate
from readerlab.errors import AnalysisError, OptionError, RatingsError, ReaderlabError
from readerlab.version import __version__

__all__ = [
    "AnalysisError",
    "OptionError",
    "RatingsError",
    "ReaderlabError",
    "__version__",
    "agreement",
    "analyze",
    "convert",
    "mrmc",
    "power",
    "roc",
    "simulate",
    "vgc",
    "vgr",
]
