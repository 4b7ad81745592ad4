"""The `roc` analysis from ratings to result."""

from readerlab.analysis.common.assemble import Writer, result_of
from readerlab.analysis.common.clusters import by_patient
from readerlab.analysis.roc import notes, sections, tables, words
from readerlab.analysis.roc.findings import find
from readerlab.analysis.roc.options import RocOptions
from readerlab.core.result import Result
from readerlab.ratings.table import Ratings

_WRITER = Writer(tables.tables, words.conclusion, words.methods, notes.notes, sections.sections)


def run(ratings: Ratings, options: RocOptions) -> Result:
    return result_of("roc", "ROC curves", find(*by_patient(ratings, options)), _WRITER)
