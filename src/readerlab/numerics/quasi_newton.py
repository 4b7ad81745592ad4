"""BFGS for likelihoods that are undefined in places, as they are where cut-points cross.

SciPy's line searches assume a finite function; halving a step does not.
"""

from collections.abc import Callable, Generator

import numpy as np

from readerlab.numerics.arrays import FloatArray

Objective = Callable[[FloatArray], tuple[float, FloatArray]]

_MOST_STEPS = 300
_LONGEST_STEP = 2.0


def ascend(
    objective: Objective, point: FloatArray, inverse_curvature: FloatArray, tolerance: float
) -> tuple[FloatArray, bool]:
    """The maximum, and whether a further step promised less than `tolerance`."""
    search = ascent(point, inverse_curvature, tolerance)
    try:
        wanted = next(search)
        while True:
            wanted = search.send(objective(wanted))
    except StopIteration as end:
        return end.value


def ascent(
    point: FloatArray, inverse_curvature: FloatArray, tolerance: float
) -> Generator[FloatArray, tuple[float, FloatArray], tuple[FloatArray, bool]]:
    """Yields each point whose value and gradient it needs, so that many searches can go in step."""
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


def numerical_gradient(function: Callable[[FloatArray], float], point: FloatArray) -> FloatArray:
    steps = 1e-4 * np.eye(len(point))
    return np.array([(function(point + step) - function(point - step)) / 2e-4 for step in steps])
