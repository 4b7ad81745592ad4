"""The psychometric function, and the scales of detectability that go with it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.links import LINKS, Link

# The Weibull function is the third of these on the logarithm of the level.
SIGMOIDS = {"logistic": LINKS["logit"], "gaussian": LINKS["probit"], "weibull": LINKS["cloglog"]}

_NODES = np.arange(-9, 9.01, 0.125)  # the trapezoid rule is all but exact for these integrands
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()


@dataclass(frozen=True)
class Curve:
    """p = guess + (1 - guess - lapse) F(slope (x - location)); x is the level or its logarithm."""

    link: Link
    location: float
    slope: float
    guess: float
    lapse: float = 0.0

    def proportion(self, x: FloatArray) -> FloatArray:
        rise = self.link.at(self.slope * (x - self.location)).below
        return self.guess + (1 - self.guess - self.lapse) * rise

    def threshold(self, pc: float) -> float:
        rise = (pc - self.guess) / (1 - self.guess - self.lapse)
        return self.location + float(self.link.quantile(np.array(rise))) / self.slope


def d_a(auc: Any) -> FloatArray:
    return np.sqrt(2) * special.ndtri(auc)


def forced_choice_pc(d_prime: Any, alternatives: int) -> FloatArray:
    """The chance that the signal's response is the largest of M independent normal ones."""
    if alternatives == 2:
        return special.ndtr(d_prime / np.sqrt(2))
    return special.ndtr(np.asarray(d_prime)[..., None] + _NODES) ** (alternatives - 1) @ _WEIGHTS


def forced_choice_d_prime(pc: Any, alternatives: int) -> FloatArray:
    """The inverse of `forced_choice_pc`; infinite at 0 and 1."""
    if alternatives == 2:
        return d_a(pc)
    from scipy.interpolate import CubicSpline

    grid = np.linspace(-5, 9, 281)
    inverse = CubicSpline(special.ndtri(forced_choice_pc(grid, alternatives)), grid)
    z = special.ndtri(pc)
    return np.where(np.isfinite(z), inverse(z.clip(-9, 9)), z)
