"""The MRMC analysis from ratings to result."""

from functools import partial

from readerlab.analysis.common.assemble import Writer, result_of
from readerlab.analysis.common.clusters import by_patient
from readerlab.analysis.comparing.criteria import Analysed, Criteria, by_criterion
from readerlab.analysis.mrmc import notes, sections, tables, words
from readerlab.analysis.mrmc.findings import MrmcFindings, find
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.core.phrases import when
from readerlab.core.result import Result
from readerlab.numerics.codes import combined_codes, is_constant_within
from readerlab.ratings.checking.marks import READING
from readerlab.ratings.table import Ratings

_WRITER = Writer(tables.tables, words.conclusion, words.methods, notes.notes, sections.sections)


def run(ratings: Ratings, options: MrmcOptions) -> Result:
    ratings, options = by_patient(ratings, options)
    if not _has_several_findings(ratings):
        return _analyse(ratings, options).result
    analyse, in_turn = partial(_analyse, options=options), partial(Criteria.in_turn, how=" alone")
    return by_criterion(ratings, analyse, in_turn, sections.summary_views)


def _has_several_findings(ratings: Ratings) -> bool:
    """A column of questions may also only say what was asked about each case."""
    if "criterion" not in ratings.roles or ratings.sheet.lesions:
        return False
    reading = combined_codes([ratings.role(role).codes for role in READING], len(ratings))
    return not is_constant_within(ratings.role("criterion").codes, reading)


def _analyse(ratings: Ratings, options: MrmcOptions) -> Analysed[MrmcFindings]:
    found = find(ratings, options)
    title = f"Multi-reader, multi-case {when(found.study.metric.has_truth, 'ROC ')}analysis"
    return Analysed(result_of("mrmc", title, found, _WRITER), found)
