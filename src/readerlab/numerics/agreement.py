"""Agreement of two sets of scores, from their table of counts. Errors are by the delta method."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.detectability import wilson_limits
from readerlab.numerics.inference import Estimate, critical_value

# In cases, times the root of the cases per cluster. They were set by simulation;
# benchmarks/agreement_coverage.py measures the result on other settings.
_UNSEEN_BEST, _UNSEEN_WORST = 2.0, 1.0


@dataclass(frozen=True)
class Agreement:
    """A measure that is 1 for perfect agreement, with what its interval needs."""

    estimate: Estimate
    n_cases: int = 0
    n_clusters: int = 0
    least: float = -1.0
    rise: float = 0.0  # if one more case fell in the most favourable cell
    fall: float = 0.0  # in the least favourable one; zero if that is no likely place
    loss: float = 0.0  # per share of cases on which the readers would disagree, at random

    def symmetric_limits(self, level: float) -> tuple[float, float]:
        found = self.estimate.summary(level)
        return float(np.maximum(found["low"], self.least)), float(np.minimum(found["high"], 1))

    def limits(self, level: float) -> tuple[float, float]:
        """On Fisher's z scale, with t on the clusters.

        A cell that stayed empty by chance, as for a rare grade, adds nothing to the error. So the
        limits also leave room for a few more cases in the cells that would matter most.
        """
        value, n = self.estimate.value, self.n_clusters
        if n > 1 and value > 1 - 1e-12:
            unseen_share = 1 - ((1 - level) / 2) ** (1 / n)  # the exact binomial limit
            return max(1 - self.loss * unseen_share, self.least), 1.0
        if np.isnan(self.estimate.se):
            return np.nan, np.nan
        half_range = (1 - self.least) / 2
        r = (value - self.least) / half_range - 1
        reach = critical_value(n - 1, level) * self._se / half_range / (1 - r * r)
        low, high = self.least + half_range * (1 + np.tanh(np.arctanh(r) + np.r_[-reach, reach]))
        size = np.sqrt(self.n_cases / n)
        low = min(low, value - _UNSEEN_WORST * size * self.fall)
        high = max(high, value + _UNSEEN_BEST * size * self.rise)
        return float(max(low, self.least)), float(min(high, 1))

    @property
    def _se(self) -> float:
        """An error over clusters has the small-sample factor already."""
        n = self.n_clusters
        return float(self.estimate.se * (np.sqrt(n / (n - 1)) if n == self.n_cases else 1))


@dataclass(frozen=True)
class Share(Agreement):
    def limits(self, level: float) -> tuple[float, float]:
        """Wilson's; with clusters, for the number of cases that would give the same error."""
        share, n = self.estimate.value, float(self.n_clusters)
        if 1 < n < self.n_cases and self.estimate.se > 0:
            stretch = critical_value(n - 1, level) / critical_value(np.inf, level)
            n = share * (1 - share) / (stretch * self.estimate.se) ** 2
        low, high = wilson_limits(np.array(share), np.array(n), level)
        return float(low), float(high)


_NONE = Agreement(Estimate(np.nan, np.nan))


class CrossTable:
    """The first scores are the rows. `cluster` says which of the cases were sampled together."""

    def __init__(self, first: FloatArray, second: FloatArray, cluster: IntArray) -> None:
        (rows, row), (columns, column) = (
            np.unique(each, return_inverse=True) for each in (first, second)
        )
        self.n, self.gap = len(first), np.abs(rows[:, None] - columns)
        self._cell, self._cluster = row * len(columns) + column, cluster
        counts = np.bincount(self._cell, minlength=self.gap.size)
        self._counts = counts.reshape(self.gap.shape).astype(float)

    def _estimate(self, value: float, influence: FloatArray) -> Estimate:
        """`influence` is how far a case in each cell moves the value."""
        by_cluster = np.bincount(self._cluster, influence.take(self._cell))
        variance, n = float(by_cluster @ by_cluster), self._n_clusters
        if n == self.n:
            return Estimate(value, variance)
        # There are often too few clusters for a large-sample interval.
        return Estimate(value, variance * n / (n - 1) if n > 1 else np.nan, n - 1)

    def _agreement(self, value: float, influence: FloatArray, least: float = -1) -> Agreement:
        rows, columns = self._shares
        differing = 1 - min(rows @ rows, columns @ columns)
        return Agreement(
            self._estimate(value, influence),
            self.n,
            self._n_clusters,
            least,
            rise=float(influence.max()),
            fall=float(-influence.min()),
            loss=float(-self.n * (rows @ influence @ columns) / max(differing, 1e-12)),
        )

    @cached_property
    def _n_clusters(self) -> int:
        return len(np.unique(self._cluster))

    @cached_property
    def _shares(self) -> tuple[FloatArray, FloatArray]:
        return self._counts.sum(axis=1) / self.n, self._counts.sum(axis=0) / self.n

    @cached_property
    def _net(self) -> FloatArray:
        """Per cell: the cases that are ordered alike against it, less those ordered otherwise."""
        net = self._counts
        for axis in (0, 1):
            net = 2 * net.cumsum(axis) - net - net.sum(axis, keepdims=True)
        return net

    def _apart(self, side: int) -> tuple[FloatArray, float]:
        """Per cell, the cases that this side's scores tell from it; and their sum over cases."""
        apart = self.n - self._counts.sum(axis=1 - side, keepdims=True)
        return apart, float(np.sum(self._counts * apart))

    def prediction_probability(self, predictor: int) -> Agreement:
        """Of two cases that the other side tells apart, the chance that this one orders them alike.

        A tie in the predictor counts half. Against two distinct scores this is the AUC.
        """
        apart, total = self._apart(1 - predictor)
        if not total:
            return _NONE
        somers = float(np.sum(self._counts * self._net)) / total
        return self._agreement((1 + somers) / 2, (self._net - somers * apart) / total, least=0)

    def kendall_tau(self) -> Agreement:
        """Tau-b, which allows for ties."""
        (first, first_total), (second, second_total) = self._apart(0), self._apart(1)
        if not (size := np.sqrt(first_total * second_total)):
            return _NONE
        tau = float(np.sum(self._counts * self._net) / size)
        ties = first / first_total + second / second_total
        return self._agreement(tau, 2 * self._net / size - tau * ties)

    def weighted_kappa(self, disagreement: FloatArray) -> Agreement:
        """Cohen's kappa for this cost of each cell."""
        rows, columns = self._shares
        by_chance = float(rows @ disagreement @ columns)
        if not by_chance or self.n < 2:
            return _NONE
        share = float(np.sum(self._counts * disagreement)) / self.n / by_chance
        expected = (disagreement @ columns)[:, None] + rows @ disagreement - by_chance
        influence = (share * expected - disagreement) / (self.n * by_chance)
        # The worst cell is from one end of the scale to the other.
        return replace(self._agreement(1 - share, influence), fall=0.0)

    def same_score(self) -> Agreement:
        same = float(self._counts[self.gap == 0].sum() / self.n)
        size = np.sqrt(self.n * max(self.n - 1, 1))
        found = self._estimate(same, ((self.gap == 0) - same) / size)
        return Share(found, self.n, self._n_clusters, least=0)
