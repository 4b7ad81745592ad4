"""A grading study arranged for fitting: grades, conditions, cut-points, readers and cases."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from readerlab.analysis.common import clusters
from readerlab.analysis.common.design import StudyDesign, describe_design
from readerlab.analysis.comparing.comparisons import named_references
from readerlab.analysis.grading import grades as grading
from readerlab.analysis.options import Cutpoints
from readerlab.analysis.vgr.crossing import with_interactions
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.analysis.vgr.specification import Specification
from readerlab.analysis.vgr.terms import MAX_COLUMNS, Conditions, Term
from readerlab.analysis.vgr.variables import Variable
from readerlab.core.errors import AnalysisError
from readerlab.core.phrases import listed, when
from readerlab.core.result import Note
from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.codes import combined_codes, is_constant_within, one_row_each
from readerlab.numerics.links import LINKS, Link
from readerlab.numerics.ordinal.cumulative_link import Cuts
from readerlab.ratings.layouts.pairs import Layout
from readerlab.ratings.table import Ratings

MOST_SET_VALUES = 12  # a covariate with more was measured rather than set
_MOST_NAMED_SETTINGS = 200


@dataclass(frozen=True)
class GradingStudy:
    """A contrast of the study is a vector over the cut parameters, then the fitted columns."""

    layout: Layout
    options: GradingOptions
    specification: Specification
    grades: grading.Grades
    conditions: Conditions
    cut_form: Cutpoints
    cuts: Cuts
    has_side_bias: bool
    notes: tuple[Note, ...]

    @property
    def ratings(self) -> Ratings:
        return self.layout.ratings

    @property
    def link(self) -> Link:
        return LINKS[self.options.link]

    @property
    def is_pairs(self) -> bool:
        return self.conditions.is_pairs

    @property
    def n_cut_parameters(self) -> int:
        return int(self.cuts.basis.shape[2])

    @property
    def references(self) -> dict[str, str]:
        return {factor.column: factor.levels[factor.reference] for factor in self.factors}

    @property
    def factors(self) -> list[Variable]:
        """Those whose levels are compared."""
        blocks = [self.ratings.roles.get(role) for role in ("reader", "case")]
        return [v for v in self.compared if v.levels and v.column not in blocks]

    @cached_property
    def compared(self) -> list[Variable]:
        """All variables but those that the two images of every pair share."""
        variables = self.conditions.variables
        return [v for v in variables if not self.is_pairs or np.ptp(v.values, axis=0).any()]

    @property
    def has_chosen_terms(self) -> bool:
        """Whether the interactions were ours to choose, and not a formula's or a named model's."""
        return _chooses_terms(self.options)

    def has_verdict(self, factor: str, reference: str) -> bool:
        """Whether a margin is held against this level: a factor's reference, and where
        --reference names some factors' levels, only those."""
        levels = {v.column: v.levels for v in self.conditions.variables if v.levels}
        named = named_references(self.options.reference, levels).keys() & self.references.keys()
        return reference == self.references[factor] and (factor in named or not named)

    @cached_property
    def units(self) -> pd.Categorical:
        """What was sampled: each reading's case, or its cluster."""
        return clusters.sampled_units(self.ratings, self.options.cluster)

    def contrast(self, difference: FloatArray, additive: bool = False) -> FloatArray | None:
        """From a difference of `conditions.point`s; None if the design cannot give it."""
        conditions = self.conditions
        contrast = (conditions.additive_contrast if additive else conditions.contrast)(difference)
        return None if contrast is None else np.r_[np.zeros(self.n_cut_parameters), contrast]

    @property
    def n_shared_cut_parameters(self) -> int:
        """Those that come before the nominal factors' own."""
        n_own = sum(len(variable.levels) - 1 for variable in self.specification.nominal)
        return self.n_cut_parameters - n_own * (len(self.grades) - 1)

    def cuts_at(self, variable: Variable, level: int) -> FloatArray:
        """Cut-points x parameters: how this level of a nominal factor moves them."""
        coded = [
            Term(((each, 1),)).columns(
                {each: np.array([level if each is variable else each.reference])}, "fitted"
            )
            for each in self.specification.nominal
        ]
        own = np.kron(np.hstack(coded), np.eye(len(self.grades) - 1))
        return np.pad(own, ((0, 0), (self.n_shared_cut_parameters, 0)))

    def rows_at(self, at: Mapping[Variable, float]) -> BoolArray:
        """The readings whose images have these levels. A covariate selects none of them out."""
        found = [(v.values == value).all(axis=0) for v, value in at.items() if v.levels]
        return np.all([np.ones(len(self.ratings), dtype=bool), *found], axis=0)

    def variables_of(self, role: str) -> list[Variable]:
        """Those that change only between readers, or only between cases."""
        unit = self.ratings.role(role).codes
        variables = [] if self.is_pairs else self.conditions.variables
        return [v for v in variables if is_constant_within(v.values[0], unit)]

    def other_conditions(self, factor: Variable) -> list[IntArray]:
        """Codes to stratify by. A covariate measured image by image would leave strata of one."""
        others = [v for v in self.conditions.variables if v is not factor]
        codes = [np.unique(v.values[0], return_inverse=True)[1] for v in others]
        return [
            c for v, c in zip(others, codes, strict=True) if v.levels or c.max() < MOST_SET_VALUES
        ]

    def strata(self, role: str) -> IntArray:
        """Per reader, or per case: which levels of such factors it has."""
        rows = one_row_each(self.ratings.role(role).codes)
        return combined_codes(
            [v.values[0, rows] for v in self.variables_of(role) if v.levels], len(rows)
        )

    def describe(self) -> StudyDesign:
        conditions = self.conditions
        setting, names = conditions.setting * 0, ["All readings"]
        if len(conditions.example) <= _MOST_NAMED_SETTINGS and not self.is_pairs:
            setting, names = conditions.setting, conditions.names()
        if len(set(names)) < len(names):
            names = [f"{index + 1}: {name}" for index, name in enumerate(names)]
        shown = pd.Categorical.from_codes(setting, pd.Index(names, dtype=object))
        design = describe_design(
            self.ratings.role("reader"),
            self.ratings.role("case"),
            shown,
            ("condition", "conditions"),
        )
        text = design.description
        text += clusters.in_words(self.options.cluster, len(self.units.categories))
        if "case" not in self.ratings.roles:
            text = f"There were {len(self.ratings):,} readings, with no record of the cases."
        return replace(
            design, description=text + when(self.is_pairs, " Each reading compared two images.")
        )


def has_two_scopes(study: GradingStudy) -> bool:
    n_readers, options = len(study.ratings.role("reader").categories), study.options
    is_general = options.model == "mrmc" and not options.fixed
    return is_general and int(study.strata("reader").max()) + 1 < n_readers


def _chooses_terms(options: GradingOptions) -> bool:
    return options.formula is None and options.model == "mrmc"


def arrange(layout: Layout, specification: Specification, options: GradingOptions) -> GradingStudy:
    ratings, is_pairs = layout.ratings, bool(layout.sides)
    is_symmetric = is_pairs and options.pair_model != "paper"
    form = options.cutpoints or ("symmetric" if is_symmetric else "flexible")
    is_centred = is_pairs and form != "flexible"
    if is_pairs:
        centre = grading.pair_centre(ratings)
        grades = grading.read_grades(ratings, centre, is_centred, options.positive == "left")
    else:
        grades = grading.read_grades(ratings)
    terms = [t for t in specification.terms if t.variables[0] not in specification.nominal]
    if sum(len(term.levels("fitted")) for term in terms) > MAX_COLUMNS:
        raise AnalysisError(
            f"The formula has more than {MAX_COLUMNS} coefficients. Leave out an interaction."
        )
    conditions = Conditions(specification.variables, terms, has_intercept=not is_centred)
    notes: list[Note] = []
    if _chooses_terms(options) and len(terms) > 1:
        conditions, notes = with_interactions(conditions, layout, specification.dose)
        added = conditions.terms[len(terms) :]
        specification = replace(specification, terms=[*specification.terms, *added])
    _refuse_aliased_terms(conditions)

    has_side_bias = is_centred and options.pair_model != "no-side-bias"
    if has_side_bias:
        has_side_bias = conditions.shows_side_bias
        if not has_side_bias:
            notes.append(Note("no_side_bias", _ONE_SIDED, caution=True))
    basis = grading.cut_basis(len(grades), form, has_side_bias or not is_pairs)
    cuts = Cuts(basis[None], np.zeros(len(ratings), dtype=np.intp))
    for variable in specification.nominal:
        if gap := unused_grade(variable, grades):
            raise AnalysisError(
                f"{variable.column} cannot have its own cut-points, because {gap}. Merge that "
                "score with its neighbour, or use --scale-effects."
            )
        every = np.arange(len(variable.levels))
        coded = Term(((variable, 1),)).columns({variable: every}, "fitted")
        cuts = grading.with_own_cuts(cuts, variable.values[0], coded)
    if grades.unused:
        notes.append(
            Note(
                "unused_grade",
                f"Nobody gave the score {listed(grades.unused.values(), 'or')}. The model has "
                "cut-points between the scores that were used, and predicts no others.",
            )
        )
    return GradingStudy(
        layout, options, specification, grades, conditions, form, cuts, has_side_bias, tuple(notes)
    )


_ONE_SIDED = (
    "The conditions always stood on the same sides, so a preference for one side cannot be told "
    "from a difference between them. The result assumes that readers have no such preference."
)


def unused_grade(variable: Variable, grades: grading.Grades) -> str | None:
    """Says which level lacks which grade, if one does; its own cut-points then do not exist."""
    shape = len(variable.levels), len(grades)
    cell = variable.values[0] * shape[1] + grades.code
    gaps = np.argwhere(np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape) == 0)
    if not len(gaps):
        return None
    return f"{variable.levels[gaps[0, 0]]} has no score of {grades.names[gaps[0, 1]]}"


def _refuse_aliased_terms(conditions: Conditions) -> None:
    for index, term in enumerate(conditions.terms):
        if index in conditions.owner:
            continue
        columns = conditions.columns(term, "fitted")
        if conditions.is_pairs and not columns.any():
            # What the two images share can only modify another condition's effect.
            if any(other.contains(term) for other in conditions.terms if other is not term):
                continue
            raise AnalysisError(
                f"{term.name} is the same in both images of every pair, so the pairs say nothing "
                "about it. Leave it out of --formula."
            )
        weights = np.linalg.lstsq(
            conditions.centred(conditions.fitted), conditions.centred(columns)
        )[0]
        twins = [
            conditions.terms[i].name
            for i in np.unique(conditions.owner[np.abs(weights).max(axis=1) > 1e-7])
        ]
        raise AnalysisError(
            f"{term.name} cannot be told apart from "
            f"{listed(twins) or 'a preference for one side'}: in these readings one follows from "
            "the other. A dose can be a number, with --dose; otherwise leave one out of "
            f"{'--formula' if twins else 'the model, with --pair-model no-side-bias'}."
        )
