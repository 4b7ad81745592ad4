"""The agreement analysis from ratings to result."""

from readerlab.analysis.agreement import sections as presentation
from readerlab.analysis.agreement import tables
from readerlab.analysis.agreement.inputs import AgreementStudy, arrange
from readerlab.analysis.agreement.options import AgreementOptions
from readerlab.analysis.common import clusters
from readerlab.analysis.common.assemble import assemble
from readerlab.analysis.common.design import describe_design
from readerlab.analysis.common.references import cite
from readerlab.analysis.comparing.comparisons import choose_references, level_pairs, spoken
from readerlab.analysis.comparing.old_criteria import Part, by_criterion
from readerlab.core.errors import AnalysisError
from readerlab.core.phrases import quoted, when
from readerlab.core.result import Result
from readerlab.ratings.table import Ratings


def run(ratings: Ratings, options: AgreementOptions) -> Result:
    ratings, options = clusters.by_patient(ratings, options)
    return by_criterion(
        ratings, lambda part: _analyse(arrange(part, options), options), presentation.of_criteria
    )


def _analyse(study: AgreementStudy, options: AgreementOptions) -> Part:
    ratings, level, predictor = study.ratings, options.level, None
    base = choose_references(options.reference, {"modality": study.modalities})["modality"]
    if options.predictor is not None:
        predictor = study.readers.index(ratings.named_reader("--predictor", options.predictor))
    found = {
        **tables.between_readers(
            study.with_reader_in_every_modality(predictor), predictor, options
        ),
        "repeats": tables.within_readers(study, options),
        **tables.limits(study, level_pairs(len(study.modalities), base), level),
    }
    if predictor is not None and found["kappa"].empty:
        raise AnalysisError(
            f"--predictor {quoted(options.predictor)} shares no two cases with another reader "
            "under one modality. Check its case and modality labels."
        )
    if not any(map(len, found.values())):
        raise AnalysisError(
            f"{ratings.sheet.name}: agreement needs cases scored by two readers, under two "
            "modalities, or twice with a 'repeat' column."
        )
    n_clusters = int(study.cluster.max()) + 1
    modality = study.modality.rename_categories(lambda name: spoken("modality", name))
    design = describe_design(
        ratings.role("reader"), ratings.role("case"), modality, ("modality", "modalities")
    ).adding(clusters.in_words(options.cluster, n_clusters))
    few = clusters.few_cluster_notes(n_clusters) if options.symmetric else ()
    result = assemble(
        "agreement",
        "Agreement",
        ratings,
        options,
        conclusion=presentation.conclusion(found, options, study.has_one_scale),
        tables=found,
        sections=[design.section(), presentation.section(found, options)],
        methods=f"{design.description} {_methods(study, options)}",
        notes=[*presentation.notes(found), *few],
        inferred={"design": design.settings()},
    )
    return Part(result)


def _methods(study: AgreementStudy, options: AgreementOptions) -> str:
    lead = "Agreement between each two readers was measured, on the cases that both read, by"
    errors = f"{cite('cohen')}, with large-sample standard errors"
    errors += when(options.cluster, " summed over clusters")
    if options.symmetric:
        errors += when(options.cluster, ", and t intervals") + "."
    else:
        errors += (
            ". Intervals were t intervals on Fisher's z scale, widened where few cases leave cells "
            "empty or disagreements unseen, and Wilson's for the share of same scores."
        )
    if not study.is_ordered:
        return f"{lead} unweighted kappa {errors}"
    return (
        f"{lead} the prediction probability {cite('smith')}, Kendall's tau-b and weighted kappa "
        f"{errors} Limits of agreement were the mean difference plus and minus a normal multiple "
        "of the standard deviation of one difference, estimated without bias over readers and "
        "cases."
    )
