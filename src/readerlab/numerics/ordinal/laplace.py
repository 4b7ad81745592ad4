"""The marginal likelihood of cumulative-link mixed models, by the Laplace approximation.

Random effects are standard normal and their design is multiplied by loadings: standard deviations,
or the entries of a Cholesky factor. A variance of zero is then an ordinary point.

One small fit spends its time on calling NumPy, not on arithmetic. So studies that differ only in
their grades are evaluated together, on the first axis of every array; an analysis has just one.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse, special

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.differences import numerical_gradient
from readerlab.numerics.links import Link
from readerlab.numerics.ordinal.cumulative_link import LEAST_PROBABILITY, Intervals, Model
from readerlab.numerics.ordinal.information import Information
from readerlab.numerics.ordinal.random_design import RandomDesign
from readerlab.numerics.ordinal.rows import Rows

_MODE_TOLERANCE = 1e-8
_MOST_STEPS = 200
_LONGEST_STEP = 5.0


class _Conditional:
    """The likelihood at given random effects, with their prior. `cuts` holds each reading's upper
    and lower cut less its fixed effects, as studies x 2 x readings."""

    def __init__(
        self,
        link: Link,
        random: RandomDesign,
        cuts: FloatArray,
        loadings: FloatArray,
        effects: FloatArray,
    ) -> None:
        self.random, self.loadings, self.effects = random, loadings, effects
        location = random.locations(loadings, effects)
        self.rows = Intervals(link, cuts[:, 0] - location, cuts[:, 1] - location)
        self.is_possible = self.rows.probability.min(axis=1) > LEAST_PROBABILITY
        self.rows.probability[~self.is_possible] = 1  # keeps the other studies' algebra finite
        value = np.log(self.rows.probability).sum(axis=1) - np.vecdot(effects, effects) / 2
        self.value = np.where(self.is_possible, value, -np.inf)

    @cached_property
    def score(self) -> FloatArray:
        """Of each reading, in its location."""
        return -(self.rows.score[0] + self.rows.score[1])

    @cached_property
    def score_by_cuts(self) -> tuple[FloatArray, FloatArray]:
        upper_upper, upper_lower, lower_lower = self.rows.curvature
        return upper_upper + upper_lower, upper_lower + lower_lower

    @cached_property
    def _curvature(self) -> tuple[FloatArray, Information]:
        weight = self.score_by_cuts[0] + self.score_by_cuts[1]
        try:
            return self.random.information(self.loadings, weight)
        except np.linalg.LinAlgError:  # away from the mode, a Cauchy likelihood can be convex
            return self.random.information(self.loadings, np.maximum(weight, 0))

    @property
    def information(self) -> Information:
        return self._curvature[1]

    def newton_step(self) -> tuple[FloatArray, FloatArray]:
        """With the gain that it promises."""
        gradient = np.vecmat(self.loadings, self.random.totals(self.score)) - self.effects
        step = self.information.solve(gradient)
        return step, np.vecdot(gradient, step) / 2

    def laplace_slopes(self) -> tuple[FloatArray, FloatArray]:
        """At the modes: in each reading's two cuts, and in the loadings. They include how the log
        determinant moves, directly and through the modes."""
        random, loadings, rows = self.random, self.loadings, self.rows
        bend = (rows.top.slope - rows.bottom.slope) / rows.probability
        weight_by_cuts = [
            2 * self.score * by_cut + sign * side.bend() / rows.probability + bend * own
            for by_cut, sign, side, own in zip(
                self.score_by_cuts, (-1, 1), (rows.top, rows.bottom), rows.score, strict=True
            )
        ]
        half_variance, by_loading = random.log_determinant_slopes(loadings, *self._curvature)
        pull = random.totals(half_variance * (weight_by_cuts[0] + weight_by_cuts[1]))
        through_modes = self.information.solve(np.vecmat(loadings, pull))
        shift = random.locations(loadings, through_modes)
        upper, lower = (
            own - half_variance * weight + shift * score
            for own, weight, score in zip(
                rows.score, weight_by_cuts, self.score_by_cuts, strict=True
            )
        )
        direct = np.matvec(random.totals(self.score), through_modes) - np.matvec(
            random.totals(upper + lower), self.effects
        )
        return np.stack([upper, lower], axis=1), direct - by_loading


class Laplace:
    """A function of each study's fixed parameters, followed by its loadings.

    It remembers the last modes of the random effects, from which the next are soon found.
    """

    def __init__(self, fixed: Sequence[Model], random: RandomDesign, modes: FloatArray) -> None:
        self.link, self.random, self.modes = fixed[0].link, random, modes
        self.n_fixed = fixed[0].n_parameters
        self._offsets = np.array([(model.upper_offset, model.lower_offset) for model in fixed])
        to_cuts = [
            sparse.vstack(
                [
                    Rows.side_by_side([cut, model.shared.negated()]).sparse()
                    for cut in (model.upper, model.lower)
                ]
            )
            for model in fixed
        ]
        self._to_cuts = sparse.block_diag(to_cuts, "csr") if len(fixed) > 1 else to_cuts[0]
        self._from_cuts = self._to_cuts.T

    def __call__(self, studies: IntArray, points: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The values, which are minus infinity where cut-points cross, and the gradients."""
        values, gradients = np.full(len(studies), -np.inf), points.copy()
        cuts, loadings = self._cuts(studies, points), points[:, self.n_fixed :]
        if len(found := self._find_modes(studies, cuts, loadings)):
            at = self._at(studies[found], cuts[found], loadings[found])
            values[found] = at.value - at.information.log_determinant / 2
            by_cuts = np.zeros(self._offsets.shape)
            by_cuts[studies[found]], by_loading = at.laplace_slopes()
            by_fixed = (self._from_cuts @ by_cuts.ravel()).reshape(len(by_cuts), self.n_fixed)
            gradients[found] = np.hstack([by_fixed[studies[found]], by_loading])
        return values, gradients

    def _cuts(self, studies: IntArray, points: FloatArray) -> FloatArray:
        parameters = np.zeros((len(self.modes), self.n_fixed))
        parameters[studies] = points[:, : self.n_fixed]
        moved = (self._to_cuts @ parameters.ravel()).reshape(self._offsets.shape)
        return (moved + self._offsets)[studies]

    def _at(self, studies: IntArray, cuts: FloatArray, loadings: FloatArray) -> _Conditional:
        return _Conditional(self.link, self.random, cuts, loadings, self.modes[studies])

    def _find_modes(self, studies: IntArray, cuts: FloatArray, loadings: FloatArray) -> IntArray:
        """Newton's method with step halving. Gives the places of the studies that have modes."""
        best, step = np.full(len(studies), -np.inf), np.zeros_like(self.modes[studies])
        left = np.arange(len(studies))
        for _ in range(_MOST_STEPS):
            here = self._at(studies[left], cuts[left], loadings[left])
            is_better = here.value > best[left] - 1e-14 * np.abs(best[left])
            best[left] = np.maximum(best[left], here.value)
            ahead, gain = here.newton_step()
            ahead /= np.maximum(np.abs(ahead).max(axis=1, initial=0) / _LONGEST_STEP, 1)[:, None]
            step[left] = np.where(is_better[:, None], ahead, step[left] / 2)
            self.modes[studies[left]] += step[left] * np.where(is_better, 1, -1)[:, None]
            left = left[np.where(is_better, gain > _MODE_TOLERANCE, best[left] > -np.inf)]
            if not len(left):
                break
        return np.flatnonzero(best > -np.inf)


class Quadrature(Laplace):
    """Gauss-Hermite nodes centred on each mode, for a design with a single slot."""

    def __init__(
        self, fixed: Sequence[Model], random: RandomDesign, modes: FloatArray, n_nodes: int
    ) -> None:
        super().__init__(fixed, random, modes)
        self._nodes, self._weights = np.polynomial.hermite_e.hermegauss(n_nodes)

    def __call__(self, studies: IntArray, points: FloatArray) -> tuple[FloatArray, FloatArray]:
        def value(moved: FloatArray) -> FloatArray:
            return np.array([self._value(*each) for each in zip(studies, moved, strict=True)])

        return value(points), numerical_gradient(value, points)

    def _value(self, study: int, point: FloatArray) -> float:
        studies, loadings = np.array([study]), point[None, self.n_fixed :]
        cuts = self._cuts(studies, point[None])
        if not len(self._find_modes(studies, cuts, loadings)):
            return -np.inf
        spread = np.sqrt(self._at(studies, cuts, loadings).information.variances())
        effects = self.modes[study] + spread * self._nodes[:, None]
        location = self.random.locations(loadings, effects)
        rows = Intervals(self.link, cuts[:, 0] - location, cuts[:, 1] - location)
        by_group = [
            np.bincount(self.random.rows.index[0], np.log(each), effects.shape[1])
            for each in np.maximum(rows.probability, 1e-300)
        ]
        terms = (self._nodes[:, None] ** 2 - effects**2) / 2 + np.log(
            self._weights[:, None] * spread
        )
        return float(np.sum(special.logsumexp(terms + by_group, axis=0) - np.log(2 * np.pi) / 2))
