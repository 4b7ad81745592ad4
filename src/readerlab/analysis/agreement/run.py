"""The agreement analysis from ratings to result."""

from functools import partial

from readerlab.analysis.agreement import notes, sections, tables, words
from readerlab.analysis.agreement.findings import AgreementFindings, find
from readerlab.analysis.agreement.options import AgreementOptions
from readerlab.analysis.common.assemble import Writer, result_of
from readerlab.analysis.common.clusters import by_patient
from readerlab.analysis.comparing.criteria import Analysed, Criteria, by_criterion
from readerlab.core.result import Result
from readerlab.ratings.table import Ratings

_WRITER = Writer(tables.tables, words.conclusion, words.methods, notes.notes, sections.sections)


def run(ratings: Ratings, options: AgreementOptions) -> Result:
    ratings, options = by_patient(ratings, options)
    analyse = partial(_analyse, options=options)
    return by_criterion(ratings, analyse, Criteria.in_turn, sections.summary_views)


def _analyse(ratings: Ratings, options: AgreementOptions) -> Analysed[AgreementFindings]:
    found = find(ratings, options)
    return Analysed(result_of("agreement", "Agreement", found, _WRITER), found)
