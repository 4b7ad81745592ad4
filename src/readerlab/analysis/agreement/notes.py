"""What a reader of an agreement result needs to know."""

from collections.abc import Iterator
from math import isnan

from readerlab.analysis.agreement.coefficients import ALL
from readerlab.analysis.agreement.findings import AgreementFindings
from readerlab.analysis.common.clusters import few_cluster_notes
from readerlab.core.mentions import mention
from readerlab.core.result import Note, Tables


def notes(found: AgreementFindings, tables: Tables) -> Iterator[Note]:
    if found.study.is_ordered:
        yield Note(
            "scores_as_distances",
            "Weighted kappa and limits of agreement treat scores as distances on one scale; "
            "prediction probability and tau use only their order.",
        )
    else:
        yield Note(
            "categories",
            "The scores are words, and were taken as categories with no order. If they have one, "
            f"list them from lowest to highest in {mention('scale')}.",
        )
    if any(each.modality == ALL for each in found.within):
        yield Note(
            "pooled_repeats",
            "Over all modalities, a reader's kappa and tau also gain from how the modalities "
            "differ, so do not set them against those between readers.",
        )
    if any(isnan(e.se) for own in (found.between, found.within, found.comparisons) for e in own):
        yield Note(
            "no_variance",
            "An estimate or its error is blank where a reader gave few scores or one throughout. "
            "Perfect agreement has no standard error either.",
        )
    if found.options.symmetric:
        yield from few_cluster_notes(found.study.n_clusters)
