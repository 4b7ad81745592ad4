"""What an agreement analysis computes."""

from dataclasses import dataclass

from readerlab.analysis.agreement import coefficients
from readerlab.analysis.agreement.coefficients import ALL, Coefficient, Measure
from readerlab.analysis.agreement.inputs import AgreementStudy, arrange
from readerlab.analysis.agreement.limits import AgreementLimits, limits_of_agreement
from readerlab.analysis.agreement.options import AgreementOptions
from readerlab.analysis.common.design import MODALITIES, describe_design
from readerlab.analysis.common.findings import StudyFindings
from readerlab.analysis.comparing.comparison import Comparison
from readerlab.analysis.comparing.levels import choose_references, spoken
from readerlab.core.errors import AnalysisError
from readerlab.core.mentions import mention
from readerlab.core.phrases import quoted
from readerlab.ratings.table import Ratings


@dataclass(frozen=True)
class AgreementFindings(StudyFindings):
    options: AgreementOptions
    study: AgreementStudy
    between: list[Coefficient]
    within: list[Coefficient]
    limits: list[AgreementLimits]
    comparisons: list[Comparison]
    these_readers = ()  # it has one scope

    @property
    def kappa(self) -> Measure:
        """The one that suits the scores."""
        return Measure.QUADRATIC_KAPPA if self.study.is_ordered else Measure.KAPPA

    def between_by(self, measure: Measure) -> list[Coefficient]:
        return [each for each in self.between if each.measure is measure]

    @property
    def same_scores(self) -> list[Coefficient]:
        """One for each reader."""
        every = [each for each in self.within if each.measure is Measure.SAME_SCORE]
        return [each for each in every if each.modality == ALL] or every

    @property
    def own_kappas(self) -> list[Coefficient]:
        """Within modalities, as between readers."""
        return [each for each in self.within if each.measure is self.kappa and each.modality != ALL]


def find(ratings: Ratings, options: AgreementOptions) -> AgreementFindings:
    study = arrange(ratings, options)
    ratings, names, predictor = study.ratings, study.modalities, None
    base = choose_references(options.reference, {"modality": names})["modality"]
    if options.predictor is not None:
        name = ratings.named_reader("predictor", options.predictor)
        predictor = study.readers.index(name)
    between = list(coefficients.between_readers(study, predictor, options))
    if predictor is not None and not between:
        raise AnalysisError(
            f"{mention('predictor')} {quoted(options.predictor)} shares no two cases with another "
            "reader under one modality. Check its case and modality labels."
        )
    within = list(coefficients.within_readers(study, options))
    limits, compared = limits_of_agreement(study, base, options.level)
    if not (between or within or limits or compared):
        raise AnalysisError(
            f"{ratings.sheet.name}: agreement needs cases scored by two readers, under two "
            "modalities, or twice with a 'repeat' column."
        )
    modality = study.modality.rename_categories(lambda name: spoken("modality", name))
    reader, case = ratings.role("reader"), ratings.role("case")
    clusters = options.cluster, study.n_clusters
    design = describe_design(reader, case, modality, MODALITIES, clusters)
    return AgreementFindings(ratings, options, design, study, between, within, limits, compared)
