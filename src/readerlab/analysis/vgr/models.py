"""The three models behind one question: what is this contrast, and how sure is it?"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from readerlab.analysis.vgr import random_effects
from readerlab.analysis.vgr.fixed import FixedFit, fit_paper_model
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.numerics.arrays import BoolArray, FloatArray, IntArray
from readerlab.numerics.inference.intervals import Estimate, critical_value
from readerlab.numerics.ordinal.cumulative_link import UNBOUNDED_VARIANCE, Evaluation, build_model
from readerlab.numerics.ordinal.mixed import MixedFit, fit_mixed
from readerlab.numerics.ordinal.newton import Fit, maximise, profile_limit, refit_holding
from readerlab.numerics.ordinal.reader_case_test import Sampling, Scatter, scatter

# Limits in log odds for the default model. When readers agree almost perfectly, the likelihood
# sends standard deviations, and the odds ratios with them, towards infinity. A case's response to a
# condition rests on few readings, and past its limit the test would begin to lose its error rate.
LARGEST_SD = 3.0
LARGEST_CASE_RESPONSE_SD = 0.9

# In the search for the limit of an infinite estimate: where to look, in log odds; a t statistic
# that is only rounding error; and the least relative rise in it that is worth following.
_STRIDES = np.array([1.0, 2, 4, 8, 16])
_NO_EVIDENCE, _LEVELLED = 0.01, 0.01

Found = tuple[list[random_effects.RandomTerm], MixedFit]


class FittedModel(ABC):
    """Contrasts are those of the study. `fit` is the likelihood that is profiled."""

    fit: Fit
    converged: bool
    fixes_readers = False  # then errors come from how the cases scatter, whatever the model

    def __init__(self, study: GradingStudy) -> None:
        self.study = study
        # Both are shared with the copy that is for these readers.
        self._scatters: dict[tuple[bytes, float | None], Scatter] = {}
        self._latest_held: dict[bytes, Fit] = {}

    @cached_property
    def paper(self) -> FixedFit:
        """The paper's model of the same study."""
        return fit_paper_model(self.study)

    def for_these_readers(self) -> Self:
        """The same fit, tested for the study's own readers on new cases."""
        own = copy(self)
        own.fixes_readers = True
        return own

    @abstractmethod
    def place(self, contrast: FloatArray) -> FloatArray:
        """The contrast over all of the parameters of `fit`."""

    @abstractmethod
    def _by_likelihood(self, contrast: FloatArray) -> Estimate: ...

    @abstractmethod
    def _scatter_at(self, point: Evaluation, contrast: FloatArray) -> Scatter: ...

    @property
    def uses_scatter(self) -> bool:
        return self.fixes_readers

    @cached_property
    def joint(self) -> Evaluation:
        return Evaluation(self.fit.model, self.fit.parameters)

    @cached_property
    def sampling(self) -> Sampling:
        study = self.study
        reader, case = (
            each.codes.astype(np.intp) for each in (study.ratings.role("reader"), study.units)
        )
        n_covariates = sum(not variable.levels for variable in study.variables_of("case"))
        n_case_strata = int(study.strata("case").max()) + 1 + n_covariates
        has_floor = not study.options.raw_errors
        return Sampling(reader, case, study.strata("reader"), n_case_strata, has_floor)

    def evaluated(self, held: Fit | None) -> Evaluation:
        """At the estimates, or at those of a fit that was `held` to a hypothesis."""
        return Evaluation(self.fit.model, held.parameters) if held else self.joint

    def scatter(self, contrast: FloatArray, held: Fit | None = None) -> Scatter:
        if held:
            return self._scatter_at(self.evaluated(held), contrast)
        if (key := (contrast.tobytes(), None)) not in self._scatters:
            self._scatters[key] = self._scatter_at(self.joint, contrast)
        return self._scatters[key]

    def estimate(self, contrast: FloatArray) -> Estimate:
        if not self.uses_scatter:
            return self._by_likelihood(contrast)
        value = float(self.place(contrast) @ self.fit.parameters)
        return self.scatter(contrast).estimate(value, self.fixes_readers)

    def is_unbounded(self, contrast: FloatArray) -> bool:
        return self.fit.variance(self.place(contrast)) > UNBOUNDED_VARIANCE

    def test_at(self, contrast: FloatArray, value: float) -> Estimate:
        """For a contrast with no finite estimate: how far above `value` it lies.

        That is the root of the likelihood ratio, or else the model's own test made at that value,
        where the contributions are finite.
        """
        if not self.uses_scatter:
            placed, peak = self.place(contrast), self._peak
            root = np.sqrt(
                2 * max(peak.objective - refit_holding(peak, placed, value).objective, 0)
            )
            return Estimate(float(np.copysign(root, placed @ peak.parameters - value)), 1.0)
        null = self._step_from(contrast, 0)
        if value * null.value >= 0:
            return self._step_from(contrast, value)
        # Beyond zero the readers' scatter grows as fast as the distance does, so that p would level
        # off. There the model's variance is used, enlarged as much as it is at zero.
        at_zero, found = (self._scatter_holding(contrast, each) for each in (0, value))
        variance = found.model_variance * null.variance / at_zero.model_variance
        return Estimate(found.total, variance, null.df)

    def _step_from(self, contrast: FloatArray, value: float) -> Estimate:
        found = self._scatter_holding(contrast, value)
        step = found.estimate(found.total, self.fixes_readers)
        # Readers who all give the top score have no scatter, yet are no certainty.
        return Estimate(step.value, max(step.variance, found.model_variance), step.df)

    def _scatter_holding(self, contrast: FloatArray, value: float) -> Scatter:
        name = contrast.tobytes()
        if (name, value) not in self._scatters:
            near = self._latest_held.get(name, self.fit)
            self._latest_held.clear()
            held = self._latest_held[name] = refit_holding(near, self.place(contrast), value)
            self._scatters[name, value] = self.scatter(contrast, held)
        return self._scatters[name, value]

    def limits_and_p(self, contrast: FloatArray) -> tuple[float, float, float]:
        """The values that `test_at` accepts, and its p-value at zero."""
        from scipy.optimize import brentq

        placed, level = self.place(contrast), self.study.options.level
        if not self.uses_scatter:
            z = critical_value(np.inf, level)
            low, high = (profile_limit(self._peak, placed, drop) for drop in (-z, z))
            return low, high, self.test_at(contrast, 0).p

        def excess(value: float) -> float:
            """Positive where the test rejects. On this scale it is nearly a straight line."""
            found = self.test_at(contrast, value)
            t = max(abs(found.value) / found.se, _NO_EVIDENCE)
            return float(np.log(t / critical_value(found.df, level)))

        null = self.test_at(contrast, 0)
        side, is_found = 1.0 if null.value > 0 else -1.0, excess(0) > 0
        # Walk from zero, away from the side on which the test already agrees with it.
        near, limit = 0.0, -side * np.inf
        for far in _STRIDES * (side if is_found else -side):
            if (excess(far) > 0) != is_found:
                limit = brentq(excess, near, far, xtol=1e-3)
                break
            if not is_found and excess(far) < excess(near) + _LEVELLED:
                break
            near, limit = far, far if is_found else limit
        return (limit, np.inf, null.p) if side > 0 else (-np.inf, limit, null.p)

    @cached_property
    def _peak(self) -> Fit:
        return self.fit


class PaperModel(FittedModel):
    def __init__(self, paper: FixedFit) -> None:
        super().__init__(paper.study)
        self.paper, self.fit, self.converged = paper, paper.fit, paper.fit.converged

    def place(self, contrast: FloatArray) -> FloatArray:
        return self.paper.place(contrast)

    def _by_likelihood(self, contrast: FloatArray) -> Estimate:
        return self.fit.estimate(self.place(contrast))

    def _scatter_at(self, point: Evaluation, contrast: FloatArray) -> Scatter:
        none_random = np.zeros(self.paper.n_parameters, dtype=bool)
        return scatter(point, self.sampling, self.place(contrast), none_random)


class MixedModel(FittedModel):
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
                raise OptionError("--quadrature needs a single random effect, as in --random case.")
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
                "columns with --reader and --case or in --random, or use --model fixed."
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


class ReaderCaseModel(MixedModel):
    """The mixed model's estimates, with a variance taken from how readers and cases scatter."""

    tolerance = 1e-8

    def __init__(self, study: GradingStudy, found: Found | None = None) -> None:
        study.ratings.require("case", "Without cases, only --model fixed or mixed can be used.")
        if len(study.units.categories) < 2:
            raise AnalysisError(
                f"{study.ratings.sheet.name} has one case, which cannot speak for "
                "other cases. Use --model fixed for a result that holds for this case and these "
                "readers."
            )
        super().__init__(study, found)
        self.fixes_readers = study.options.fixed == "readers"

    @property
    def uses_scatter(self) -> bool:
        return True

    def _local_group(self) -> str | None:
        return self.study.ratings.roles["case"]

    def _largest_loadings(self) -> FloatArray:
        case = self._local_group()
        is_response = [term.group_name == case and term.name != case for term in self.terms]
        return np.where(is_response, LARGEST_CASE_RESPONSE_SD, LARGEST_SD)

    @property
    def held_back(self) -> list[str]:
        """The random terms whose standard deviation stopped at its limit."""
        is_held = np.abs(self.mixed.loadings) > self._largest_loadings() * self.study.link.unit
        return [term.name for term, held in zip(self.terms, is_held, strict=True) if held]

    def with_other_grades(self, codes: Sequence[IntArray]) -> list["ReaderCaseModel"]:
        """The same study with other scores, each set of which uses every grade. Fitting them
        together is several times quicker, where the study is small."""
        study = self.study
        fits = self._fit_grades(study.conditions.fitted, codes)
        return [
            ReaderCaseModel(
                replace(study, grades=replace(study.grades, code=code)), (self.terms, fit)
            )
            for code, fit in zip(codes, fits, strict=True)
        ]


def fit_model(study: GradingStudy) -> FittedModel:
    if study.options.model == "fixed":
        return PaperModel(fit_paper_model(study))
    return MixedModel(study) if study.options.model == "mixed" else ReaderCaseModel(study)
