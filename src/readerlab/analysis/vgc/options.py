"""The options of `vgc`."""

from typing import Literal

from readerlab.analysis.options import CaseOptions, FixedReaders, Resamples
from readerlab.core.options import ANALYSIS


class VgcOptions(CaseOptions, analysis="vgc", purpose="grading"):
    fit: Literal["empirical", "binormal"] = ANALYSIS.option(
        "empirical", "Take the area under the points' trapezoids, or under a fitted binormal curve."
    )
    method: Literal["or", "bootstrap"] = ANALYSIS.option(
        "or", "Obuchowski-Rockette-Hillis pooling (or), or the bootstrap."
    )
    fixed: FixedReaders = None
    resamples: Resamples = 2000
