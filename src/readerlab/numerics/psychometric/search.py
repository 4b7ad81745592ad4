"""Searches for likelihoods that may have several maxima, or none."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import optimize

from readerlab.numerics.arrays import FloatArray

Loss = Callable[[FloatArray], FloatArray]  # of points x parameters

_POINTS_AT_ONCE = 1000


def minimise(loss: Loss, grids: Sequence[FloatArray]) -> tuple[FloatArray, float]:
    """The best point within the grids' ends. A grid of one value holds its parameter fixed."""
    points = np.stack(np.meshgrid(*grids, indexing="ij"), axis=-1).reshape(-1, len(grids))
    parts = np.array_split(points, 1 + len(points) // _POINTS_AT_ONCE)
    values = np.concatenate([loss(part) for part in parts])
    if sum(len(grid) > 1 for grid in grids) == 1:
        return _narrowed(loss, points, values)
    best = points[values.argmin()]
    lows, highs = points[0], points[-1]
    units = np.where(highs > lows, np.minimum(highs - lows, 1), 1)
    nudges = 1e-6 * np.vstack([np.zeros(len(grids)), np.eye(len(grids)), -np.eye(len(grids))])

    def with_gradient(scaled: FloatArray) -> tuple[float, FloatArray]:
        near = ((scaled + nudges) * units).clip(lows, highs)
        found, n = loss(near), len(grids)
        gaps = np.diag(near[1 : n + 1] - near[n + 1 :]) / units
        return float(found[0]), (found[1 : n + 1] - found[n + 1 :]) / gaps.clip(1e-12)

    found = optimize.minimize(
        with_gradient,
        best / units,
        jac=True,
        method="L-BFGS-B",
        bounds=optimize.Bounds(lows / units, highs / units),
        options={"ftol": 1e-14, "gtol": 1e-7},
    )
    return (found.x * units).clip(lows, highs), float(found.fun)


def _narrowed(loss: Loss, points: FloatArray, values: FloatArray) -> tuple[FloatArray, float]:
    """Along a line, finer grids round the best point are quicker than a gradient search."""
    shares = np.linspace(0, 1, 33)[:, None]
    for _ in range(3):
        best = int(values.argmin())
        left, right = points[max(best - 1, 0)], points[min(best + 1, len(points) - 1)]
        points = left + shares * (right - left)
        values = loss(points)
    return points[values.argmin()], float(values.min())


def outermost_roots(
    excess: Callable[[float], float], start: float, strides: FloatArray
) -> list[float]:
    """Where `excess` last turns positive, below and above `start`; NaN if it never does."""
    roots = []
    for side in (-1, 1):
        inward = start + side * np.append(strides[::-1], 0)
        first = next((i for i, place in enumerate(inward) if excess(place) < 0), 0)
        ends = inward[first], inward[first - 1]
        roots.append(optimize.brentq(excess, *ends, xtol=1e-7) if first else np.nan)
    return roots
