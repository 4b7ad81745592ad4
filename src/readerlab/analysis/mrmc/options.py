"""The options of `mrmc`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from readerlab.analysis.options import (
    CaseOptions,
    Diseased,
    ListedReads,
    Radius,
    Resamples,
    Symmetric,
)
from readerlab.core.mentions import mention
from readerlab.core.options import (
    ANALYSIS,
    About,
    Fractions,
    above,
    below,
)

MetricName = Literal[
    "auc",
    "pauc",
    "binormal",
    "proper",
    "cbm",
    "pooled",
    "sensitivity",
    "specificity",
    "pc",
    "roi",
    "lroc",
    "pcl",
    "afroc",
    "wafroc",
    "afroc1",
    "wafroc1",
    "highest",
]
Method = Literal["auto", "one-shot", "or", "dbm", "bootstrap", "ordinal", "all"]
Metric = Annotated[
    MetricName | None,
    About("The figure of merit; else the one that the columns call for, usually auc.", ANALYSIS),
]
Specificity = Annotated[
    Fractions | None,
    About(
        "For pauc, the range from this to 1, or one such as 0.8-0.95. For sensitivity and pcl, "
        "where they are read off.",
        ANALYSIS,
    ),
]
Sensitivity = Annotated[Fractions | None, About("Likewise, for pauc and specificity.", ANALYSIS)]
Threshold = Annotated[
    float | str | None,
    About(
        "For sensitivity and specificity, the score from which a reading is positive.",
        ANALYSIS,
        may_be_negative=True,
    ),
]
Fixed = Annotated[
    Literal["readers", "cases"] | None,
    About("Let the result hold for these readers, or these cases, only.", ANALYSIS),
]


@dataclass(frozen=True, kw_only=True)
class MrmcOptions(CaseOptions, analysis="mrmc", purpose="detection"):
    diseased: Diseased = None
    metric: Metric = None
    specificity: Specificity = None
    sensitivity: Sensitivity = None
    threshold: Threshold = None
    standardise: bool = ANALYSIS.option(
        False, "Scale a partial AUC so that chance is 0.5 and perfect is 1."
    )
    method: Method = ANALYSIS.option(
        "auto",
        "The variance method. auto is one-shot where that suits and is positive, else "
        "Obuchowski-Rockette-Hillis (or). all adds every valid method side by side.",
    )
    covariance: Literal["jackknife", "delong", "unbiased"] | None = ANALYSIS.option(
        None,
        f"For {mention('method', 'or')}; else jackknife, or delong for an AUC over regions "
        "or clusters.",
    )
    fixed: Fixed = None
    weights: Literal["equal", "cases", "optimal"] = ANALYSIS.option(
        "equal",
        "Readers weigh equally, by their cases as in iMRMC, or (for proportions) so that the "
        "variance is least.",
    )
    df_rule: Literal["exact", "imrmc"] = ANALYSIS.option(
        "exact", "imrmc rounds the one-shot degrees of freedom as iMRMC does."
    )
    symmetric: Symmetric = False
    resamples: Resamples = 2000
    margin: float | None = ANALYSIS.option(
        None,
        "Test non-inferiority and equivalence with this margin, such as 0.05.",
        within=(above(0), below(1)),
        advice="Give the largest loss that would be accepted as a positive share, such as 0.05.",
    )
    standalone: str | None = ANALYSIS.option(
        None, "The reader that is an algorithm, to compare with the others."
    )
    subgroup: str | None = ANALYSIS.option(
        None, "Also analyse each value of this column.", names_groups=True
    )
    radius: Radius = None
    listed_reads: ListedReads = False
