"""The display check from photometer readings to result."""

from readerlab.analysis.common.assemble import result_of
from readerlab.analysis.display.findings import find
from readerlab.analysis.display.notes import notes
from readerlab.analysis.display.options import DisplayOptions
from readerlab.analysis.display.sections import sections
from readerlab.analysis.display.tables import tables
from readerlab.analysis.display.words import conclusion, methods
from readerlab.core.result import Result
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sources import Source


def run(source: Source, reading: ReadOptions, options: DisplayOptions) -> Result:
    found, title = find(source, reading, options), "Display check"
    return result_of("display", title, found, tables, conclusion, notes, sections, methods)
