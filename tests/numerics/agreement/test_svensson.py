"""Svensson's measures against brute force."""

import numpy as np
from scipy import stats
from support import near

from readerlab.numerics.agreement import svensson


def test_svenssons_measures_equal_their_definitions():
    x, y = np.random.default_rng(6).integers(4, size=(2, 25))

    def by_definition(x, y):
        up, down = np.mean(x[:, None] < y), np.mean(y[:, None] < x)
        between = [
            np.mean((a[:, None, None] < b[:, None]) & (b[:, None] < a)) for a, b in ((x, y), (y, x))
        ]
        gap = stats.rankdata(4 * x + y) - stats.rankdata(4 * y + x)
        concentration = (between[0] - between[1]) / min(up * (1 - up), down * (1 - down))
        return [np.mean(x == y), up - down, concentration, 6 * np.sum(gap**2) / len(x) ** 3]

    table = np.bincount(4 * x + y, minlength=16).reshape(4, 4) * 1.0
    assert svensson.measures(table) == near(by_definition(x, y), 1e-12)
    without = [by_definition(np.delete(x, i), np.delete(y, i)) for i in range(25)]
    assert svensson.jackknife_errors(table) == near(np.std(without, axis=0) * np.sqrt(24), 1e-12)
