"""The MRMC analysis from ratings to result."""

from readerlab.analysis.assemble import assemble
from readerlab.analysis.mrmc import presentation, wording
from readerlab.analysis.mrmc.estimation import AucEstimator
from readerlab.analysis.mrmc.study import arrange
from readerlab.analysis.mrmc.tables import mrmc_tables
from readerlab.options import MrmcOptions
from readerlab.ratings.table import Ratings
from readerlab.result import Result


def run_mrmc(ratings: Ratings, options: MrmcOptions) -> Result:
    study = arrange(ratings, options)
    estimator = AucEstimator(study, options)
    tables = mrmc_tables(estimator)
    return assemble(
        "mrmc",
        "Multi-reader, multi-case ROC analysis",
        study.ratings,
        options,
        conclusion=wording.conclusion(estimator, tables),
        tables=tables,
        sections=presentation.sections(estimator, tables),
        methods=wording.methods(estimator, tables),
        notes=wording.notes(estimator, tables),
        inferred={"design": study.design.settings(), "direction": options.direction or "higher"},
    )
