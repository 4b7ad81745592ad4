"""The psychometric analysis from trials to result."""

from readerlab.analysis.common.assemble import result_of
from readerlab.analysis.psychometric.findings import find
from readerlab.analysis.psychometric.notes import notes
from readerlab.analysis.psychometric.options import PsychometricOptions
from readerlab.analysis.psychometric.sections import sections
from readerlab.analysis.psychometric.tables import tables
from readerlab.analysis.psychometric.words import conclusion, methods
from readerlab.core.result import Result
from readerlab.ratings.table import Ratings


def run(ratings: Ratings, options: PsychometricOptions) -> Result:
    found, title = find(ratings, options), "Psychometric analysis"
    return result_of("psychometric", title, found, tables, conclusion, notes, sections, methods)
