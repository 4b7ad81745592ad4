"""Fit cumulative-link mixed models, by the Laplace approximation or adaptive quadrature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.ordinal.cumulative_link import RIDGE, Evaluation, Model
from readerlab.numerics.ordinal.laplace import Laplace, Quadrature
from readerlab.numerics.ordinal.newton import maximise
from readerlab.numerics.ordinal.quasi_newton import ascend
from readerlab.numerics.ordinal.random_design import RandomDesign
from readerlab.numerics.ordinal.rows import Rows

_ZERO_LOADING = 2e-3


@dataclass(frozen=True)
class MixedFit:
    fixed: Model
    random: RandomDesign
    n_nodes: int
    parameters: FloatArray  # the fixed ones
    loadings: FloatArray
    modes: FloatArray
    loglik: float
    converged: bool

    def joint(self) -> Evaluation:
        model = _joint_model(self.fixed, self.random, self.loadings)
        return Evaluation(model, np.r_[self.parameters, self.modes])

    def covariance(self) -> FloatArray:
        """Of the fixed parameters, allowing for the loadings being estimated."""
        point, n_fixed = np.r_[self.parameters, self.loadings][None], len(self.parameters)
        likelihood = _likelihood([self.fixed], self.random, [self.modes], self.n_nodes)
        free, step = np.flatnonzero(np.r_[np.ones(n_fixed), self.loadings]), 1e-4
        gradient, *moved = (
            likelihood(np.arange(1), point + nudge)[1][0, free]
            for nudge in (0, *step * np.eye(point.size)[free])
        )
        hessian = (moved - gradient) / step
        sizes, directions = np.linalg.eigh(-(hessian + hessian.T) / 2)
        return (directions / np.maximum(sizes, RIDGE) @ directions.T)[:n_fixed, :n_fixed]


def fit_mixed(
    fixed: Sequence[Model],
    random: RandomDesign,
    starts: Sequence[FloatArray],
    *,
    n_nodes: int = 1,
    largest_loadings: FloatArray,
    tolerance: float = 1e-9,
) -> list[MixedFit]:
    """Of studies that differ only in their grades; each takes the steps that it would take alone.

    `starts` holds their fixed parameters. Past `largest_loadings`, a steep penalty sets in.
    """
    guesses = [_first_guess(model, random, at) for model, at in zip(fixed, starts, strict=True)]
    first_points, inverse_curvatures, modes = zip(*guesses, strict=True)
    likelihood, n_fixed = _likelihood(fixed, random, modes, n_nodes), fixed[0].n_parameters
    limits = np.r_[np.full(n_fixed, np.inf), largest_loadings]

    def penalised(studies: IntArray, points: FloatArray) -> tuple[FloatArray, FloatArray]:
        values, gradients = likelihood(studies, points)
        excess, steepness = points - np.clip(points, -limits, limits), random.rows.width
        penalty = steepness * np.vecdot(excess, excess) + RIDGE * np.vecdot(points, points)
        return values - penalty / 2, gradients - steepness * excess - RIDGE * points

    points, converged = ascend(penalised, first_points, inverse_curvatures, tolerance)
    parameters, loadings = points[:, :n_fixed], points[:, n_fixed:]
    loadings[np.abs(loadings) < _ZERO_LOADING] = 0
    logliks = likelihood(np.arange(len(fixed)), points)[0].tolist()
    return [
        MixedFit(model, random, n_nodes, *found)
        for model, *found in zip(
            fixed, parameters, loadings, likelihood.modes, logliks, converged, strict=True
        )
    ]


def _likelihood(
    fixed: Sequence[Model], random: RandomDesign, modes: Sequence[FloatArray], n_nodes: int
) -> Laplace:
    study = fixed, random, np.array(modes)
    return Laplace(*study) if n_nodes == 1 else Quadrature(*study, n_nodes)


def _joint_model(fixed: Model, random: RandomDesign, loadings: FloatArray) -> Model:
    """Fixed and random effects as the parameters of one penalised model."""
    shared, local = random.scaled(loadings)
    return replace(
        fixed,
        shared=Rows.side_by_side([fixed.shared, shared]),
        local=local,
        block=random.block,
        precision=np.r_[np.full(fixed.n_parameters, RIDGE), np.ones(random.rows.width)],
    )


def _first_guess(
    fixed: Model, random: RandomDesign, start: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The point to search from, the inverse curvature there, and the random effects."""
    n_fixed = len(start)
    model = _joint_model(fixed, random, random.start)
    joint = maximise(model, np.pad(start, (0, random.rows.width)))
    # Each effect informs its loading as far as it is known.
    known = (1 - joint.information.variances()[n_fixed:]) ** 2
    on_loading = 2 * random.is_loaded @ known
    inverse = np.diag(
        np.r_[np.zeros(n_fixed), random.start.max(initial=0) ** 2 / np.maximum(on_loading, 1)]
    )
    inverse[:n_fixed, :n_fixed] = joint.information.shared_covariance[:n_fixed, :n_fixed]
    return np.r_[joint.parameters[:n_fixed], random.start], inverse, joint.parameters[n_fixed:]
