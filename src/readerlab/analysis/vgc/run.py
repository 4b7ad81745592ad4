"""VGC analysis from ratings to result."""

from readerlab.analysis.common import clusters
from readerlab.analysis.common.assemble import assemble
from readerlab.analysis.common.design import describe_design
from readerlab.analysis.comparing.comparisons import interval_field
from readerlab.analysis.comparing.criteria import Analysed, by_criterion, of_comparisons
from readerlab.analysis.comparing.voice import allowing_for
from readerlab.analysis.vgc import sections as presentation
from readerlab.analysis.vgc import wording
from readerlab.analysis.vgc.estimation import vgc_tables
from readerlab.analysis.vgc.inputs import arrange
from readerlab.analysis.vgc.options import VgcOptions
from readerlab.core.result import Field, Result
from readerlab.ratings.table import Ratings


def run(ratings: Ratings, options: VgcOptions) -> Result:
    ratings, options = clusters.by_patient(ratings, options)
    return by_criterion(ratings, lambda part: _analyse(part, options), of_comparisons)


def _analyse(ratings: Ratings, options: VgcOptions) -> Analysed:
    study = arrange(ratings, options.cluster)
    tables = vgc_tables(study, options)
    comparisons = tables["comparisons"]
    reader, case = study.ratings.role("reader"), study.ratings.role("case")
    design = describe_design(reader, case, study.condition, ("condition", "conditions"))
    design = design.adding(clusters.in_words(options.cluster, len(study.units.categories)))
    notes = list(wording.notes(tables, options, design.n_readers))
    if options.method == "bootstrap":
        notes += clusters.few_cluster_notes(len(study.units.categories))
    result = assemble(
        "vgc",
        "Visual grading characteristics",
        study.ratings,
        options,
        conclusion=wording.conclusion(tables, options),
        tables=tables,
        sections=[design.section(), *presentation.sections(tables, options)],
        methods=f"{design.description} {wording.methods(comparisons, options)}",
        notes=notes,
        inferred={"design": design.settings()},
    )
    has_two_scopes = wording.has_two_scopes(comparisons, options)
    return Analysed(
        result,
        voice=wording.voice(comparisons, options),
        measure="Areas under the VGC curves",
        fields=(Field("estimate", "VGC area"), interval_field(options.level)),
        other_findings=[],
        scope=lambda said: allowing_for(has_two_scopes, said),
        has_two_scopes=has_two_scopes,
    )
