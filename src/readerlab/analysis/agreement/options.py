"""The options of `agreement`."""

from readerlab.analysis.options import CaseOptions
from readerlab.core.options import ANALYSIS


class AgreementOptions(CaseOptions, analysis="agreement", purpose="agreement"):
    predictor: str | None = ANALYSIS.option(
        None, "Set only this reader, such as a model observer, against the others."
    )
    symmetric: bool = ANALYSIS.option(
        False,
        "Give large-sample limits around each estimate, as other programs do. With few cases or "
        "patients they miss the truth too often.",
    )
