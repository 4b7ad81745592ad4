"""Models with random effects of readers and cases."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from readerlab.analysis.comparing.said import Said
from readerlab.analysis.vgr.design.study import GradingStudy
from readerlab.analysis.vgr.models import random_effects
from readerlab.analysis.vgr.models.fitted import FittedModel
from readerlab.analysis.vgr.paper.likelihood_tests import effect_tests, fit_summary
from readerlab.analysis.vgr.paper.parameters import coefficients, cutpoints
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.mentions import mention
from readerlab.core.phrases import listed, when
from readerlab.core.result import Note
from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.codes import combined_codes, one_row_each
from readerlab.numerics.inference.intervals import Estimate
from readerlab.numerics.ordinal.cumulative_link import (
    UNBOUNDED_VARIANCE,
    Evaluation,
    build_model,
    grade_probabilities,
)
from readerlab.numerics.ordinal.mixed import MixedFit, fit_mixed
from readerlab.numerics.ordinal.newton import Fit, maximise
from readerlab.numerics.ordinal.reader_case_test import Scatter, scatter

Found = tuple[list[random_effects.RandomTerm], MixedFit]


class RandomEffectsModel(FittedModel):
    tolerance = 1e-9

    def __init__(self, study: GradingStudy, found: Found | None = None) -> None:
        """`found` is for a study that has been fitted already."""
        super().__init__(study)
        if found:
            self.terms, self.mixed = found
            self.design = self.mixed.random
        else:
            is_named = study.options.random is not None
            choose = random_effects.named_terms if is_named else random_effects.default_terms
            self.terms = choose(study)
            self.design = random_effects.random_design(study, self.terms, self._local_group())
            if study.options.quadrature > 1 and len(self.design.loading) > 1:
                raise OptionError(
                    f"{mention('quadrature')} needs a single random effect, as in "
                    f"{mention('random', 'case')}."
                )
            self.mixed = self.fit_columns(study.conditions.fitted)
        self.converged = self.mixed.converged
        self.joint = joint = self.mixed.joint()
        self.fit = Fit(
            joint.model, joint.parameters, joint.loglik, joint.objective, joint.information, True
        )

    def _local_group(self) -> str | None:
        if not self.terms:
            raise AnalysisError(
                "A mixed model needs readers or cases with several readings each. Name their "
                f"columns with {mention('reader')} and {mention('case')} or in "
                f"{mention('random')}, or use {mention('model', 'fixed')}."
            )
        return max(self.terms, key=lambda term: term.group.max()).group_name

    def _largest_loadings(self) -> FloatArray:
        return np.full(len(self.design.start), 100.0)

    def fit_columns(self, columns: FloatArray) -> MixedFit:
        return self._fit_grades(columns, [self.study.grades.code])[0]

    def _fit_grades(self, columns: FloatArray, codes: Sequence[IntArray]) -> list[MixedFit]:
        link, cuts, rows = self.study.link, self.study.cuts, self.study.conditions.rows(columns)
        return fit_mixed(
            [build_model(link, code, cuts, rows) for code in codes],
            self.design,
            [np.r_[cuts.starting_values(code, link), np.zeros(rows.width)] for code in codes],
            n_nodes=self.study.options.quadrature,
            largest_loadings=self._largest_loadings() * link.unit,
            tolerance=self.tolerance,
        )

    def place(self, contrast: FloatArray) -> FloatArray:
        return np.pad(contrast, (0, self.fit.model.n_parameters - len(contrast)))

    def _scatter_at(self, point: Evaluation, contrast: FloatArray) -> Scatter:
        return scatter(point, self.sampling, contrast, self._of_cases)

    @cached_property
    def _of_cases(self) -> BoolArray:
        place = np.arange(self.fit.model.n_parameters)
        is_local = place >= self.fit.model.spans.local.start
        if self._local_group() == self.study.ratings.roles.get("reader"):
            return ~is_local & (place >= len(self.mixed.parameters))
        return is_local

    def _by_likelihood(self, contrast: FloatArray) -> Estimate:
        """With no variance where the search stopped short, at a point that is no peak."""
        variance = float(contrast @ self._covariance @ contrast)
        is_flat = not self.converged and variance > UNBOUNDED_VARIANCE * (contrast @ contrast)
        return Estimate(float(contrast @ self.mixed.parameters), np.nan if is_flat else variance)

    @cached_property
    def _peak(self) -> Fit:
        """The marginal estimates lie a little off the joint mode."""
        return maximise(self.fit.model, self.fit.parameters)

    @cached_property
    def _covariance(self) -> FloatArray:
        return self.mixed.covariance()

    def probabilities(self) -> tuple[FloatArray, FloatArray]:
        study, setting = self.study, self.study.conditions.setting
        kind = combined_codes([setting, study.cuts.group], len(setting))
        rows = one_row_each(kind)
        cuts, slopes = np.split(self.mixed.parameters, [study.n_cut_parameters])
        location = (study.conditions.fitted @ slopes)[setting[rows], None]
        distance = (study.cuts.basis @ cuts)[study.cuts.group[rows]] - location
        design = self.design.rows.take(rows).scaled(self.mixed.loadings[self.design.loading])
        same_effect = design.index[:, None] == design.index
        sd = np.sqrt(np.abs(np.einsum("sn,tn,stn->n", design.value, design.value, same_effect)))
        nodes = np.linspace(-6, 6, 121)
        weights = special.softmax(-(nodes**2) / 2)
        averaged: Any = sum(
            weight * grade_probabilities(study.link, distance - z * sd[:, None])
            for z, weight in zip(nodes, weights, strict=True)
        )
        return grade_probabilities(study.link, distance)[kind], averaged[kind]

    @cached_property
    def spreads(self) -> pd.DataFrame:
        return random_effects.random_effects_table(self.terms, self.mixed.loadings)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"random_effects": self.spreads} | super().tables()

    def notes(self) -> Iterator[Note]:
        yield from super().notes()
        if zero := listed(self.spreads["group"][self.spreads["sd"] == 0]):
            yield Note(
                "zero_variance",
                f"The standard deviation for {zero} is estimated as zero: no more variation was "
                "seen there than chance gives.",
            )

    def in_methods(self) -> str:
        n = self.study.options.quadrature
        how = "the Laplace approximation" if n == 1 else f"{n}-point adaptive quadrature"
        names = listed((term.name for term in self.terms), most=30)
        return when(names, f"Random effects for {names} were fitted by {how}. ")


class MixedModel(RandomEffectsModel):
    """Its intervals and tests are the likelihood's own."""

    tabulates_paper = False
    risk = "With fewer than about ten readers, a mixed model's tests find too many differences."

    def tables(self) -> dict[str, pd.DataFrame]:
        def estimate(contrast: FloatArray) -> Estimate:
            is_finite = not self.is_unbounded(contrast)
            return self.estimate(contrast) if is_finite else Estimate(np.nan, np.nan)

        n, mixed = len(self.study.ratings), self.mixed
        size = len(mixed.parameters) + len(mixed.loadings)
        return {
            "random_effects": self.spreads,
            "cutpoints": cutpoints(self.study, estimate),
            "coefficients": coefficients(self.study, estimate),
            "fit": pd.DataFrame([fit_summary(n, size, mixed.loglik, mixed.converged)]),
        }

    @cached_property
    def effect_tests(self) -> pd.DataFrame:
        loglik = self.mixed.loglik
        return effect_tests(self.study, lambda some: self.fit_columns(some).loglik, loglik)

    def holds_for(self, said: Said) -> str:
        return "The intervals are large-sample ones from a mixed model."

    def in_methods(self) -> str:
        return f"{super().in_methods()}Intervals are Wald intervals."
