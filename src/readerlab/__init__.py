"""Analyse medical-imaging reader studies. `readerlab COMMAND FILE` is `readerlab.COMMAND(file)`."""

from readerlab import study
from readerlab.api.commands import agreement, analyze, convert, mrmc, roc, vgc, vgr
from readerlab.api.planning import power, simulate
from readerlab.api.psychophysics import display, patterns, psychometric
from readerlab.api.study_setup import demo
from readerlab.doubts import UnclearError
from readerlab.errors import AnalysisError, OptionError, RatingsError, ReaderlabError, StudyError
from readerlab.version import __version__

__all__ = [
    "AnalysisError",
    "OptionError",
    "RatingsError",
    "ReaderlabError",
    "StudyError",
    "UnclearError",
    "__version__",
    "agreement",
    "analyze",
    "convert",
    "demo",
    "display",
    "mrmc",
    "patterns",
    "power",
    "psychometric",
    "roc",
    "simulate",
    "study",
    "vgc",
    "vgr",
]
