"""BFGS for likelihoods that are undefined in places, as they are where cut-points cross.

SciPy's line searches assume a finite function; halving a step does not.
"""

from collections.abc import Callable, Generator, Sequence

import numpy as np

from readerlab.numerics.arrays import FloatArray, IntArray

# From the numbers of some searches and a point for each, to their values and gradients.
Objective = Callable[[IntArray, FloatArray], tuple[FloatArray, FloatArray]]

_MOST_STEPS = 300
_LONGEST_STEP = 2.0


def ascend(
    objective: Objective,
    starts: Sequence[FloatArray],
    inverse_curvatures: Sequence[FloatArray],
    tolerance: float,
) -> tuple[FloatArray, list[bool]]:
    """Several searches in step: their maxima, and whether a further step promised less than
    `tolerance`."""
    searches = [_ascent(*each, tolerance) for each in zip(starts, inverse_curvatures, strict=True)]
    points, ended = np.array([next(search) for search in searches]), dict[int, bool]()
    while active := [index for index in range(len(searches)) if index not in ended]:
        values, gradients = objective(np.array(active), points[active])
        for index, value, gradient in zip(active, values, gradients, strict=True):
            try:
                points[index] = searches[index].send((value, gradient))
            except StopIteration as end:
                points[index], ended[index] = end.value
    return points, [ended[index] for index in range(len(searches))]


def _ascent(
    point: FloatArray, inverse_curvature: FloatArray, tolerance: float
) -> Generator[FloatArray, tuple[float, FloatArray], tuple[FloatArray, bool]]:
    """Yields each point whose value and gradient it needs."""
    value, gradient = yield point
    inverse = inverse_curvature
    for _ in range(_MOST_STEPS):
        step = inverse @ gradient
        gain = float(gradient @ step)
        if gain < tolerance:
            return point, True
        step *= min(1, _LONGEST_STEP / np.abs(step).max())
        for _ in range(20):
            new_value, new_gradient = yield point + step
            if new_value > value + 1e-4 * (gradient @ step):
                break
            step /= 3
        else:
            break
        change = gradient - new_gradient
        if (bend := step @ change) > 0:
            projection = np.eye(len(point)) - np.outer(step, change) / bend
            inverse = projection @ inverse @ projection.T + np.outer(step, step) / bend
        else:
            inverse = 2 * inverse  # still on a convex stretch, so lengthen the stride
        point, value, gradient = point + step, new_value, new_gradient
    return point, gain < 1e-4  # rounding in the function itself can stop the search this near
