"""The MRMC analysis from ratings to result."""

from readerlab.analysis.common.assemble import result_of
from readerlab.analysis.common.clusters import by_patient
from readerlab.analysis.comparing.criteria import Criteria, Part, by_criterion
from readerlab.analysis.mrmc.findings import find
from readerlab.analysis.mrmc.notes import notes
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.analysis.mrmc.sections import sections, summary_views
from readerlab.analysis.mrmc.tables import tables
from readerlab.analysis.mrmc.words import conclusion, methods
from readerlab.core.phrases import when
from readerlab.core.result import Result
from readerlab.numerics.codes import combined_codes, is_constant_within
from readerlab.ratings.checking.marks import READING
from readerlab.ratings.table import Ratings


def run(ratings: Ratings, options: MrmcOptions) -> Result:
    ratings, options = by_patient(ratings, options)
    if not _has_several_findings(ratings):
        return _analyse(ratings, options).result
    return by_criterion(ratings, lambda part: _analyse(part, options), _in_turn, summary_views)


def _has_several_findings(ratings: Ratings) -> bool:
    """A column of questions may also only say what was asked about each case."""
    if "criterion" not in ratings.roles or ratings.sheet.lesions:
        return False
    reading = combined_codes([ratings.role(role).codes for role in READING], len(ratings))
    return not is_constant_within(ratings.role("criterion").codes, reading)


def _analyse(ratings: Ratings, options: MrmcOptions) -> Part:
    found = find(ratings, options)
    title = f"Multi-reader, multi-case {when(found.study.metric.has_truth, 'ROC ')}analysis"
    result = result_of("mrmc", title, found, tables, conclusion, notes, sections, methods)
    return Part(result, found.comparisons, found.these_readers)


def _in_turn(found: Criteria[Part]) -> str:
    parts = found.parts.items()
    return " ".join(f"For {name} alone: {part.result.conclusion}" for name, part in parts)
