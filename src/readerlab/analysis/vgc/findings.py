"""What a VGC analysis computes."""

from dataclasses import dataclass
from typing import Any

from readerlab.analysis.common.design import CONDITIONS, describe_design
from readerlab.analysis.common.findings import StudyFindings
from readerlab.analysis.comparing.comparison import Comparison, Hypothesis, Scope, as_one_family
from readerlab.analysis.comparing.levels import choose_references, level_pairs, spoken, versus
from readerlab.analysis.vgc.estimation import area_tests, readings_of
from readerlab.analysis.vgc.inputs import VgcStudy, arrange
from readerlab.analysis.vgc.options import VgcOptions
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.mentions import mention
from readerlab.core.phrases import listed
from readerlab.numerics.arrays import IntArray
from readerlab.numerics.roc.figures_of_merit import Figure, Wilcoxon
from readerlab.numerics.roc.readings import Readings
from readerlab.ratings.table import Ratings


@dataclass(frozen=True, kw_only=True)
class AreaComparison(Comparison):
    n_readers: int
    guarded: bool = False
    permuted: bool = False


@dataclass(frozen=True)
class Pair:
    """Two conditions, for the readers who have two readings of each."""

    labels: tuple[str, str, str]  # factor, level, reference
    readers: list[str]
    grades: IntArray  # as from `VgcStudy.paired`
    areas: Figure


@dataclass(frozen=True)
class VgcFindings(StudyFindings):
    options: VgcOptions
    study: VgcStudy
    pairs: list[Pair]
    comparisons: list[AreaComparison]
    these_readers: list[AreaComparison]

    @property
    def n_readers(self) -> int:
        return max(each.n_readers for each in self.comparisons)

    @property
    def has_two_scopes(self) -> bool:
        return any(each.scope is Scope.NEW_READERS_AND_CASES for each in self.comparisons)


def find(ratings: Ratings, options: VgcOptions) -> VgcFindings:
    study = arrange(ratings, options.cluster)
    names = list(study.condition.categories)
    ends = level_pairs(
        len(names), choose_references(options.reference, {study.factor: names})[study.factor]
    )
    pairs: list[Pair] = []
    general: list[AreaComparison] = []
    own: list[AreaComparison] = []
    for level, base in ends:
        labels = study.factor, names[level], names[base]
        grades, cluster, readers = study.paired(base, level)
        tests: list[dict[str, Any]] = [{}, {}]
        if readers:
            areas: Figure = Wilcoxon(readings_of(grades, cluster))
            if options.fit == "binormal":
                areas = _fitted(areas.readings, readers, versus(*labels), len(ends), options)
            pairs.append(Pair(labels, readers, grades, areas))
            tests = list(area_tests(areas, options))
        is_general = len(readers) > 1 and not options.fixed
        widest = Scope.NEW_READERS_AND_CASES if is_general else Scope.THESE_READERS
        scopes = widest, Scope.THESE_READERS
        for family, scope, test in zip((general, own), scopes, tests, strict=True):
            family.append(
                AreaComparison(
                    factor=study.factor,
                    level=names[level],
                    reference=names[base],
                    scope=scope,
                    hypothesis=Hypothesis(options.level),
                    n_readers=len(readers),
                    **test,
                )
            )
    reader, case = study.ratings.role("reader"), study.ratings.role("case")
    clusters = options.cluster, len(study.units.categories)
    design = describe_design(reader, case, study.condition, CONDITIONS, clusters)
    families = as_one_family(general), as_one_family(own)
    return VgcFindings(study.ratings, options, design, study, pairs, *families)


def _fitted(
    readings: Readings, readers: list[str], pair: str, n_pairs: int, options: VgcOptions
) -> Figure:
    from readerlab.numerics.roc.families import BINORMAL
    from readerlab.numerics.roc.fit import MAX_REFITS, FittedArea

    figure = FittedArea(readings, BINORMAL)
    if lacking := [
        name for name, fit in zip(readers, figure.fits, strict=True) if fit.is_degenerate
    ]:
        raise AnalysisError(
            f"For {pair}, the scores of {listed(spoken('reader', name) for name in lacking)} "
            "determine no binormal curve: they take too few grades, or hardly overlap. Leave out "
            f"{mention('fit')}."
        )
    n_draws = options.resamples * (options.method == "bootstrap")
    if (n_refits := n_pairs * (figure.n_refits() + len(readers) * n_draws)) > MAX_REFITS:
        raise OptionError(
            f"{mention('fit', 'binormal')} would take about {n_refits:,} refits, and the limit "
            f"is {MAX_REFITS:,}. Leave it out, or compare fewer conditions."
        )
    return figure
