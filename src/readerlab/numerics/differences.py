"""How a function changes when its input is nudged, or loses one observation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from readerlab.numerics.arrays import FloatArray

Function = Callable[[FloatArray], Any]


def numerical_gradient(function: Function, at: FloatArray, step: float = 1e-4) -> FloatArray:
    """Points are on the last axis."""
    nudges = step * np.eye(at.shape[-1])
    return np.transpose([(function(at + by) - function(at - by)) / (2 * step) for by in nudges])


def without_one(function: Function, counts: FloatArray) -> FloatArray:
    """For each cell that is not empty: whichever of its members is left out, the rest are alike."""
    ones = (np.eye(1, counts.size, int(cell)) for cell in np.flatnonzero(counts))
    return np.array([function(counts - one.reshape(counts.shape)) for one in ones])
