"""Cumulative-link mixed models, by the Laplace approximation or adaptive quadrature.

Random effects are standard normal and their design is multiplied by loadings: standard deviations,
or the entries of a Cholesky factor. A variance of zero is then an ordinary point.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.cumulative_link import RIDGE, Evaluation, Model
from readerlab.numerics.newton import maximise
from readerlab.numerics.quasi_newton import ascend, numerical_gradient
from readerlab.numerics.rows import Rows

MODE_TOLERANCE = 1e-8


@dataclass(frozen=True)
class RandomDesign:
    shared: Rows
    local: Rows  # effects that belong to one case each
    block: int
    loading: IntArray  # which loading multiplies each slot: the shared slots, then the local ones
    start: FloatArray  # per loading

    def scaled(self, loadings: FloatArray) -> tuple[Rows, Rows]:
        shared, local = np.split(loadings[self.loading], [len(self.shared.index)])
        return self.shared.scaled(shared), self.local.scaled(local)


class RowDerivatives:
    """Each row's score and weight in its location, and their derivatives in its two cuts."""

    def __init__(self, at_mode: Evaluation) -> None:
        top, bottom, p = at_mode.top, at_mode.bottom, at_mode.probability
        self.cut_score = score_upper, score_lower = at_mode.score
        upper_upper, upper_lower, lower_lower = at_mode.curvature
        self.score = score = -(score_upper + score_lower)
        self.score_by = score_by = upper_upper + upper_lower, upper_lower + lower_lower
        self.weight = score_by[0] + score_by[1]
        slope = (top.slope - bottom.slope) / p
        self.weight_by = (
            2 * score * score_by[0] - top.bend() / p + slope * score_upper,
            2 * score * score_by[1] + bottom.bend() / p + slope * score_lower,
        )

    def pull(self, half_variance: FloatArray) -> FloatArray:
        """Of the log determinant on each row's location."""
        return half_variance * (self.weight_by[0] + self.weight_by[1])

    def by_cuts(self, half_variance: FloatArray, shift: FloatArray) -> list[FloatArray]:
        """The Laplace likelihood's slope in each row's upper and lower cut."""
        sides = zip(self.cut_score, self.weight_by, self.score_by, strict=True)
        return [own - half_variance * weight + shift * score for own, weight, score in sides]


class MarginalLikelihood:
    """A function of the fixed parameters followed by the loadings.

    It remembers the last modes of the random effects, from which the next are soon found.
    """

    def __init__(self, fixed: Model, random: RandomDesign, n_nodes: int = 1) -> None:
        self.fixed, self.random, self.n_nodes = fixed, random, n_nodes
        self.design = Rows.side_by_side([random.shared, random.local])
        self.modes = np.zeros(self.design.width)

    def __call__(self, point: FloatArray) -> tuple[float, FloatArray]:
        if self.n_nodes > 1:
            return self._by_quadrature(point), numerical_gradient(self._by_quadrature, point)
        at_mode = self._find_modes(point)
        if at_mode is None:
            return -np.inf, point
        value = at_mode.objective - at_mode.information.log_determinant / 2
        return value, self._laplace_gradient(at_mode, point[self.fixed.n_parameters :])

    def joint_model(self, loadings: FloatArray) -> Model:
        """Fixed and random effects as the parameters of one penalised model."""
        shared, local = self.random.scaled(loadings)
        return replace(
            self.fixed,
            shared=Rows.side_by_side([self.fixed.shared, shared]),
            local=local,
            block=self.random.block,
            precision=np.r_[np.full(self.fixed.n_parameters, RIDGE), np.ones(self.design.width)],
        )

    def _find_modes(self, point: FloatArray) -> Evaluation | None:
        parameters, loadings = np.split(point, [self.fixed.n_parameters])
        upper, lower = self.fixed.shifts(parameters)
        held = self.fixed.with_offsets(
            upper + self.fixed.upper_offset, lower + self.fixed.lower_offset
        )
        shared, local = self.random.scaled(loadings)
        model = replace(held, shared=shared, local=local, block=self.random.block, precision=1.0)
        if not np.isfinite((start := Evaluation(model, self.modes)).loglik):
            return None
        self.modes = maximise(model, start, tolerance=MODE_TOLERANCE).parameters
        return Evaluation(model, self.modes)

    def _laplace_gradient(self, at_mode: Evaluation, loadings: FloatArray) -> FloatArray:
        """Includes how the log determinant moves, directly and through the modes."""
        rows = RowDerivatives(at_mode)
        design = self.design.scaled(loadings[self.random.loading])
        along = at_mode.information.covariance_along(design.index, design.value)
        half_variance = (along * design.value).sum(axis=0) / 2
        through_modes = at_mode.information.solve(design.totals(rows.pull(half_variance)))
        upper, lower = rows.by_cuts(half_variance, design.times(through_modes))
        location = -(upper + lower)
        by_slot = self.design.value * (
            location * self.modes[design.index]
            + rows.score * through_modes[design.index]
            - rows.weight * along
        )
        return np.concatenate(
            [
                self.fixed.upper.totals(upper) + self.fixed.lower.totals(lower),
                self.fixed.shared.totals(location),
                np.bincount(self.random.loading, by_slot.sum(axis=1), len(loadings)),
            ]
        )

    def _by_quadrature(self, point: FloatArray) -> float:
        """Gauss-Hermite nodes centred on each mode; the design has a single slot."""
        at_mode = self._find_modes(point)
        if at_mode is None:
            return -np.inf
        spread = np.sqrt(at_mode.information.variances())
        terms = []
        for node, weight in zip(*np.polynomial.hermite_e.hermegauss(self.n_nodes), strict=True):
            effects = self.modes + spread * node
            rows = np.log(np.maximum(Evaluation(at_mode.model, effects).probability, 1e-300))
            by_group = np.bincount(self.design.index[0], rows, len(effects))
            terms.append(by_group + (node**2 - effects**2) / 2 + np.log(weight * spread))
        return float(np.sum(special.logsumexp(terms, axis=0) - np.log(2 * np.pi) / 2))


@dataclass(frozen=True)
class MixedFit:
    likelihood: MarginalLikelihood
    parameters: FloatArray  # the fixed ones
    loadings: FloatArray
    modes: FloatArray
    loglik: float
    converged: bool

    def joint(self) -> Evaluation:
        model = self.likelihood.joint_model(self.loadings)
        return Evaluation(model, np.r_[self.parameters, self.modes])

    def covariance(self) -> FloatArray:
        """Of the fixed parameters, allowing for the loadings being estimated."""
        point, n_fixed = np.r_[self.parameters, self.loadings], len(self.parameters)
        _, gradient = self.likelihood(point)
        free = np.flatnonzero(np.r_[np.ones(n_fixed), self.loadings])
        step = 1e-4
        changes = [
            self.likelihood(point + step * np.eye(len(point))[i])[1] - gradient for i in free
        ]
        hessian = np.array(changes)[:, free] / step
        sizes, directions = np.linalg.eigh(-(hessian + hessian.T) / 2)
        return (directions / np.maximum(sizes, RIDGE) @ directions.T)[:n_fixed, :n_fixed]


def fit_mixed(
    fixed: Model,
    random: RandomDesign,
    start: FloatArray,
    *,
    n_nodes: int = 1,
    largest_loadings: FloatArray,
    tolerance: float = 1e-9,
) -> MixedFit:
    """`start` holds the fixed parameters. Past `largest_loadings`, a steep penalty sets in."""
    likelihood, n_fixed = MarginalLikelihood(fixed, random, n_nodes), fixed.n_parameters
    limits = np.r_[np.full(n_fixed, np.inf), largest_loadings]

    def objective(point: FloatArray) -> tuple[float, FloatArray]:
        return penalised(*likelihood(point), point, limits, len(likelihood.modes))

    point, converged = ascend(objective, *first_guess(likelihood, start), tolerance)
    point = rounded_to_zero(point, n_fixed)
    loglik, _ = likelihood(point)
    return MixedFit(
        likelihood, point[:n_fixed], point[n_fixed:], likelihood.modes, loglik, converged
    )


def first_guess(likelihood: MarginalLikelihood, start: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The point to search from, and the inverse curvature there. It also sets the first modes."""
    random, n_fixed = likelihood.random, len(start)
    joint = maximise(likelihood.joint_model(random.start), np.r_[start, likelihood.modes])
    likelihood.modes = joint.parameters[n_fixed:]
    # Each effect informs its loading as far as it is known.
    known = (1 - joint.information.variances()[n_fixed:]) ** 2
    on_loading = [
        2 * known[np.unique(likelihood.design.index[random.loading == k])].sum()
        for k in range(len(random.start))
    ]
    inverse = np.diag(
        np.r_[np.zeros(n_fixed), random.start.max(initial=0) ** 2 / np.maximum(on_loading, 1)]
    )
    inverse[:n_fixed, :n_fixed] = joint.information.shared_covariance[:n_fixed, :n_fixed]
    return np.r_[joint.parameters[:n_fixed], random.start], inverse


def rounded_to_zero(point: FloatArray, n_fixed: int) -> FloatArray:
    return np.where((np.arange(len(point)) >= n_fixed) & (np.abs(point) < 2e-3), 0, point)


def penalised(
    value: float, gradient: FloatArray, point: FloatArray, limits: FloatArray, steepness: float
) -> tuple[float, FloatArray]:
    excess = point - np.clip(point, -limits, limits)
    pull = steepness * excess + RIDGE * point
    penalty = float(steepness * excess @ excess + RIDGE * point @ point) / 2
    return value - penalty, gradient - pull
