"""The one-shot test of a difference in AUC, for one of very many small, fully crossed studies.

Here every moment of the difference is a sum of squares of one table of differences in success,
which is several times quicker than ranking while that table fits in the cache.
"""

import numpy as np

from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference import Estimate

LARGEST_TABLE = 1_000_000  # readers x non-diseased x diseased cases


def crossed_difference(scores: FloatArray, n_absent: int) -> Estimate:
    """The second modality less the first. `scores` is 2 x readers x cases, non-diseased first."""
    absent, present = scores[..., :n_absent, None], scores[..., None, n_absent:]
    doubled = (present > absent).view(np.int8) + (present >= absent).view(np.int8)
    # Whole numbers, whose sums are exact in single precision at this size.
    table = (doubled[1] - doubled[0]).astype(np.float32)
    n_readers, _, n_present = table.shape
    pairs = table.sum(axis=0, dtype=float)
    by_absent = (table @ np.ones(n_present, np.float32)).astype(float)
    by_present = (np.ones(n_absent, np.float32) @ table).astype(float)
    readers, of_absent, of_present = by_absent.sum(axis=1), pairs.sum(axis=1), pairs.sum(axis=0)
    total = float(readers.sum())

    def squares(values: FloatArray) -> float:
        return float(np.vdot(values, values)) / 4

    # Products whose reader and two cases all differ, by inclusion and exclusion.
    unequal = (
        total**2 / 4
        - (squares(readers) + squares(of_absent) + squares(of_present))
        + (squares(pairs) + squares(by_absent) + squares(by_present))
        - squares(table)
    )
    sizes = np.array([n_readers, n_absent, n_present], dtype=float)
    estimate = total / 2 / table.size
    variance = estimate**2 - unequal / table.size / float((sizes - 1).prod())
    margins = np.array([squares(readers), squares(of_absent), squares(of_present)])
    biased = margins * sizes / table.size**2 - estimate**2
    spread = float(np.sum(biased**2 / (sizes - 1) ** 3))
    df = max(variance**2 / spread if spread > 0 else 0.0, sizes.min() - 1)
    return Estimate(estimate, variance, float(df))
