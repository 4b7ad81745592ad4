"""The options that say what is measured in ratings with a truth."""

from typing import TYPE_CHECKING, Annotated, Literal

from readerlab.analysis.detection.metrics import METRICS
from readerlab.analysis.options import CaseOptions, Diseased, ListedReads, Radius
from readerlab.core.kinds import Need
from readerlab.core.options import ANALYSIS, About, Fractions, Given

if TYPE_CHECKING:
    MetricName = str
else:
    MetricName = Literal[*METRICS]

Weights = Literal["equal", "cases", "optimal"]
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


class MetricOptions(CaseOptions):
    diseased: Diseased = None
    metric: Metric = None
    specificity: Specificity = None
    sensitivity: Sensitivity = None
    threshold: Threshold = None
    standardise: bool = ANALYSIS.option(
        False, "Scale a partial AUC so that chance is 0.5 and perfect is 1."
    )

    @classmethod
    def needs(cls, given: Given) -> set[Need]:
        metric = METRICS.get(str(given.get("metric")))
        if metric and metric.marking and not metric.marking.scores_whole_cases:
            return {"marks"}
        return {"localized"} if metric and metric.needs_localising else set()


class DetectionOptions(MetricOptions):
    standalone: str | None = ANALYSIS.option(
        None, "The reader that is an algorithm, to compare with the others."
    )
    subgroup: str | None = ANALYSIS.option(
        None, "Also analyse each value of this column.", names_groups=True
    )
    radius: Radius = None
    listed_reads: ListedReads = False
