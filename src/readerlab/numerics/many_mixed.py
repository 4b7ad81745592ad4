"""The Laplace fit of `mixed`, for many small studies that differ only in their grades.

One small fit spends its time on calling NumPy, not on arithmetic. Here each study takes the steps
that it would take alone, but the likelihood is evaluated for all of them in one set of calls.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy import sparse

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.cumulative_link import Evaluation, Model
from readerlab.numerics.links import Link
from readerlab.numerics.mixed import (
    MODE_TOLERANCE,
    MarginalLikelihood,
    MixedFit,
    RandomDesign,
    RowDerivatives,
    first_guess,
    penalised,
    rounded_to_zero,
)
from readerlab.numerics.quasi_newton import ascent
from readerlab.numerics.rows import Rows

_MOST_STEPS = 12


def fit_many(
    fixed: Sequence[Model],
    random: RandomDesign,
    starts: Sequence[FloatArray],
    largest_loadings: FloatArray,
    tolerance: float,
) -> list[MixedFit | None]:
    """As `fit_mixed`, for uncorrelated random effects. None for a study that needs more care."""
    own = [MarginalLikelihood(model, random) for model in fixed]
    searches = [
        ascent(*first_guess(each, start), tolerance)
        for each, start in zip(own, starts, strict=True)
    ]
    points = np.array([next(search) for search in searches])
    stack, n_fixed = _Stack(own), fixed[0].n_parameters
    limits = np.r_[np.full(n_fixed, np.inf), largest_loadings]
    active, finished = list(range(len(own))), []
    while active:
        values, gradients = stack(np.array(active), points[active])
        going_on = []
        for index, value, gradient in zip(active, values, gradients, strict=True):
            if np.isnan(value):
                continue
            try:
                found = penalised(value, gradient, points[index], limits, stack.modes.shape[1])
                points[index] = searches[index].send(found)
                going_on.append(index)
            except StopIteration as end:
                points[index] = rounded_to_zero(end.value[0], n_fixed)
                finished += [index] * bool(end.value[1])
        active = going_on
    fits: list[MixedFit | None] = [None] * len(own)
    logliks = stack(np.array(finished), points[finished])[0] if finished else np.zeros(0)
    for index, loglik in zip(finished, logliks, strict=True):
        if np.isfinite(loglik):
            own[index].modes = modes = stack.modes[index]
            parameters, loadings = np.split(points[index], [n_fixed])
            fits[index] = MixedFit(own[index], parameters, loadings, modes, loglik, True)
    return fits


class _Layout:
    """Where the information of the random effects has entries: the shared effects with each
    other, the cases' with those, and each case's with its own."""

    def __init__(self, random: RandomDesign, design: Rows) -> None:
        self.n_shared, self.block = random.shared.width, random.block
        shared, local = np.split(np.arange(design.width), [self.n_shared])
        by_case = local.reshape(-1, self.block)
        pairs = [
            (shared[:, None], shared),
            (local[:, None], shared),
            (by_case[..., None], by_case[:, None]),
        ]
        first, second = np.hstack([np.reshape(np.broadcast_arrays(*p), (2, -1)) for p in pairs])
        self.ends = np.cumsum([len(shared) ** 2, len(local) * len(shared)])
        self.is_diagonal = 1.0 * (first == second)
        self.times = np.where((first >= self.n_shared) & (second < self.n_shared), 2.0, 1.0)
        rows = np.broadcast_to(np.arange(design.index.shape[1]), design.index.shape)
        self.design = sparse.csr_array(
            (design.value.ravel(), (design.index.ravel(), rows.ravel())),
            (design.width, rows.shape[1]),
        )  # effects x readings
        self.products = self.design[first].multiply(self.design[second]).tocsr()
        self.effects_by_reading, self.products_by_reading = self.design.T, self.products.T
        self.loading = np.zeros(design.width, dtype=np.intp)
        self.loading[design.index] = random.loading[:, None]
        self.pair = self.loading[first] * len(random.start) + self.loading[second]


class _Information:
    """`Information`, with studies on the first axis."""

    def __init__(self, layout: _Layout, entries: FloatArray) -> None:
        n, n_shared, block = len(entries), layout.n_shared, layout.block
        shared, cross, local = np.split(entries, layout.ends, axis=1)
        self.local = local.reshape(n, -1, block, block)
        self.local_inverse = np.linalg.inv(self.local)
        self.by_case = self.local_inverse @ cross.reshape(n, -1, block, n_shared)
        self.regression = self.by_case.reshape(n, -1, n_shared)
        explained = cross.reshape(self.regression.shape).mT @ self.regression
        self.rest = shared.reshape(explained.shape) - explained

    def solve(self, vectors: FloatArray) -> FloatArray:
        shared, local = np.split(vectors[..., None], [self.rest.shape[1]], axis=1)
        shared = np.linalg.solve(self.rest, shared - self.regression.mT @ local)
        own = self.local_inverse @ local.reshape(*self.local.shape[:3], 1)
        return np.hstack([shared, own.reshape(local.shape) - self.regression @ shared])[..., 0]

    def log_determinant(self) -> FloatArray:
        return np.linalg.slogdet(self.local)[1].sum(axis=1) + np.linalg.slogdet(self.rest)[1]

    def covariance_entries(self) -> FloatArray:
        shared = np.linalg.inv(self.rest)
        cross = -self.regression @ shared
        local = self.local_inverse - cross.reshape(self.by_case.shape) @ self.by_case.mT
        return np.hstack([part.reshape(len(shared), -1) for part in (shared, cross, local)])


class _Stack:
    """`MarginalLikelihood` for some of the studies at once. NaN where the modes were not found."""

    def __init__(self, own: Sequence[MarginalLikelihood]) -> None:
        models = [each.fixed for each in own]
        self.layout, self.link = _Layout(own[0].random, own[0].design), models[0].link
        self.modes = np.array([each.modes for each in own])
        units = np.eye(models[0].n_parameters)
        # Studies x parameters x (upper, lower) x readings
        self.shifts = np.array([[model.shifts(unit) for unit in units] for model in models])
        self.offsets = np.array([(model.upper_offset, model.lower_offset) for model in models])

    def __call__(self, studies: IntArray, points: FloatArray) -> tuple[FloatArray, FloatArray]:
        parameters, loadings = np.split(points, [self.shifts.shape[1]], axis=1)
        cuts = np.einsum("sp,spkn->skn", parameters, self.shifts[studies]) + self.offsets[studies]
        values, gradients = np.full(len(studies), -np.inf), points.copy()
        ordered = np.flatnonzero((cuts[:, 0] > cuts[:, 1]).all(axis=1))
        values[ordered] = np.nan
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
            found = ordered[self._find_modes(studies[ordered], cuts[ordered], loadings[ordered])]
            if len(found):
                values[found], gradients[found] = self._laplace(
                    studies[found], cuts[found], loadings[found]
                )
        return values, gradients

    def _at(
        self, cuts: FloatArray, loadings: FloatArray, modes: FloatArray
    ) -> tuple[Evaluation, FloatArray, FloatArray]:
        """The readings' likelihood, and the information's entries before and after the loadings."""
        layout = self.layout
        location = self._locations(loadings[:, layout.loading] * modes)
        at = _flat_evaluation(self.link, cuts[:, 0] - location, cuts[:, 1] - location)
        weight = (at.curvature[0] + 2 * at.curvature[1] + at.curvature[2]).reshape(location.shape)
        scale = (loadings[:, :, None] * loadings[:, None]).reshape(len(modes), -1)[:, layout.pair]
        return at, (layout.products @ weight.T).T, scale

    def _locations(self, effects: FloatArray) -> FloatArray:
        return np.ascontiguousarray((self.layout.effects_by_reading @ effects.T).T)

    def _totals(self, by_reading: FloatArray, n_studies: int) -> FloatArray:
        return (self.layout.design @ by_reading.reshape(n_studies, -1).T).T

    def _find_modes(self, studies: IntArray, cuts: FloatArray, loadings: FloatArray) -> FloatArray:
        """Newton's method; says for which studies it ended."""
        layout, left = self.layout, np.arange(len(studies))
        for _ in range(_MOST_STEPS):
            if not len(left):
                break
            modes = self.modes[studies[left]]
            at, gram, scale = self._at(cuts[left], loadings[left], modes)
            score = self._totals(-(at.score[0] + at.score[1]), len(left))
            gradient = loadings[left][:, layout.loading] * score - modes
            step = _Information(layout, gram * scale + layout.is_diagonal).solve(gradient)
            self.modes[studies[left]] = modes + step
            left = left[~(np.sum(gradient * step, axis=1) / 2 < MODE_TOLERANCE)]
        return ~np.isin(np.arange(len(studies)), left)

    def _laplace(
        self, studies: IntArray, cuts: FloatArray, loadings: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        layout, modes, (n, n_loadings) = self.layout, self.modes[studies], loadings.shape
        at, gram, scale = self._at(cuts, loadings, modes)
        information, rows = (
            _Information(layout, gram * scale + layout.is_diagonal),
            RowDerivatives(at),
        )
        value = np.log(at.probability).reshape(n, -1).sum(axis=1)
        value -= (np.sum(modes**2, axis=1) + information.log_determinant()) / 2
        covariance, by_effect = (
            information.covariance_entries() * layout.times,
            loadings[:, layout.loading],
        )
        half_variance = (layout.products_by_reading @ (covariance * scale).T).T.ravel() / 2
        through_modes = information.solve(by_effect * self._totals(rows.pull(half_variance), n))
        upper, lower = rows.by_cuts(
            half_variance, self._locations(by_effect * through_modes).ravel()
        )
        sides = np.stack([upper.reshape(n, -1), lower.reshape(n, -1)], axis=1)
        direct = (
            self._totals(-(upper + lower), n) * modes + self._totals(rows.score, n) * through_modes
        )
        traces = (covariance * gram) @ np.eye(n_loadings**2)[layout.pair]
        traces = traces.reshape(n, n_loadings, n_loadings)
        by_loading = direct @ np.eye(n_loadings)[layout.loading]
        by_loading -= ((traces + traces.mT) @ loadings[..., None])[..., 0] / 2
        return value, np.hstack(
            [np.einsum("skn,spkn->sp", sides, self.shifts[studies]), by_loading]
        )


def _flat_evaluation(link: Link, upper: FloatArray, lower: FloatArray) -> Evaluation:
    none = Rows.empty(upper.size)
    model = Model(link, none, none, upper.ravel(), lower.ravel(), none, none, none)
    return Evaluation(model, np.zeros(0))
