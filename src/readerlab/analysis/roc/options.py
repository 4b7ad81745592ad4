"""The options of `roc`."""

from typing import Literal

from readerlab.analysis.options import CaseOptions, Diseased, ListedReads, Radius, Symmetric
from readerlab.core.options import ANALYSIS, Names


class RocOptions(CaseOptions, analysis="roc", purpose="detection"):
    diseased: Diseased = None
    fit: Literal["empirical", "binormal", "proper", "cbm"] = ANALYSIS.option(
        "empirical", "The kind of curve; cbm is the contaminated binormal model."
    )
    symmetric: Symmetric = False
    bins: Names | None = ANALYSIS.option(
        None,
        "Show what a coarser scale loses: a number of steps, or the scores at which they start.",
        may_be_negative=True,
    )
    radius: Radius = None
    listed_reads: ListedReads = False
