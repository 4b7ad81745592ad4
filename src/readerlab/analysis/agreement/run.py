"""The agreement analysis from ratings to result."""

from dataclasses import dataclass
from functools import partial

from readerlab.analysis.agreement.findings import AgreementFindings, find
from readerlab.analysis.agreement.notes import notes
from readerlab.analysis.agreement.options import AgreementOptions
from readerlab.analysis.agreement.sections import criteria_view, sections
from readerlab.analysis.agreement.tables import tables
from readerlab.analysis.agreement.words import conclusion, methods
from readerlab.analysis.common.assemble import result_of
from readerlab.analysis.common.clusters import by_patient
from readerlab.analysis.comparing.criteria import Part, by_criterion
from readerlab.core.result import Result
from readerlab.ratings.table import Ratings


@dataclass(frozen=True, kw_only=True)
class _AgreementPart(Part):
    found: AgreementFindings


def run(ratings: Ratings, options: AgreementOptions) -> Result:
    ratings, options = by_patient(ratings, options)
    return by_criterion(
        ratings,
        partial(_analyse, options=options),
        lambda every: " ".join(f"For {n}: {p.result.conclusion}" for n, p in every.parts.items()),
        lambda every: [criteria_view({name: part.found for name, part in every.parts.items()})],
    )


def _analyse(ratings: Ratings, options: AgreementOptions) -> _AgreementPart:
    found, title = find(ratings, options), "Agreement"
    result = result_of("agreement", title, found, tables, conclusion, notes, sections, methods)
    return _AgreementPart(result, found.comparisons, found=found)
