"""The `roc` analysis from ratings to result."""

from readerlab.analysis.common.assemble import result_of
from readerlab.analysis.common.clusters import by_patient
from readerlab.analysis.roc.findings import find
from readerlab.analysis.roc.notes import notes
from readerlab.analysis.roc.options import RocOptions
from readerlab.analysis.roc.sections import sections
from readerlab.analysis.roc.tables import tables
from readerlab.analysis.roc.words import conclusion, methods
from readerlab.core.result import Result
from readerlab.ratings.table import Ratings


def run(ratings: Ratings, options: RocOptions) -> Result:
    found = find(*by_patient(ratings, options))
    return result_of("roc", "ROC curves", found, tables, conclusion, notes, sections, methods)
