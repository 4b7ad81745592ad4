"""Bootstrap samples of cases or readers, drawn within the strata that the design fixes."""

import numpy as np

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.roc.figures_of_merit import Figure


def strata(unit: IntArray, kind: IntArray) -> list[IntArray]:
    """Units grouped by the set of kinds that they occur with."""
    occurs = np.zeros((int(unit.max()) + 1, int(kind.max()) + 1), dtype=bool)
    occurs[unit, kind] = True
    stratum = np.unique(occurs, axis=0, return_inverse=True)[1].ravel()
    return [np.flatnonzero(stratum == each) for each in range(stratum.max() + 1)]


def times_drawn(groups: list[IntArray], rng: np.random.Generator) -> IntArray:
    drawn = np.concatenate([each[rng.integers(len(each), size=len(each))] for each in groups])
    return np.bincount(drawn, minlength=len(drawn))


def redrawn_figures(figure: Figure, groups: list[IntArray], n: int, seed: int) -> FloatArray:
    """Samples x series; NaN where a sample leaves a series without a class."""
    from readerlab.numerics.workers import Workers

    def redrawn(own_seed: np.random.SeedSequence) -> FloatArray:
        return figure.reweighted(times_drawn(groups, np.random.default_rng(own_seed)))

    return np.array(list(Workers().run(redrawn, n, seed)))
