"""Power from variance components, for a two-sided test or one of non-inferiority."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from readerlab.analysis.mrmc.options import Fixed
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference.intervals import critical_value
from readerlab.numerics.inference.pooling import Pooled
from readerlab.numerics.inference.score_limits import case_df, case_step
from readerlab.planning.methods import Seen, VarianceRule
from readerlab.planning.models.components import (
    Components,
    Drift,
    expected_scatter,
    mean_parts,
    reader_covariances,
)
from readerlab.planning.models.margin import MarginTest
from readerlab.planning.models.sampling_plan import SamplingPlan

_NORMAL_DF = 1e6
_LEAST_SPREAD = 0.5  # past this, a straight line no longer describes the drift
_quadrature = cache(special.roots_sh_legendre)


class Expected:
    """What the analysis of a planned study will see, on average."""

    def __init__(self, components: Components, plan: SamplingPlan) -> None:
        sizes = components.sizes(plan.same_cases)
        covariance = np.sum(list(reader_covariances(sizes, plan.overlap).values()), axis=0)
        # The df are below the readers' own where their cases overlap unevenly.
        scatter, self.scatter_df = expected_scatter(covariance)
        between = scatter / plan.readers
        noise = between - sizes["R"] / plan.readers
        self.pooled = Pooled(between, plan.readers - 1, covariance.mean() - between, noise)
        counts = {"N": plan.n_absent, "D": plan.n_present, "C": plan.per_modality}
        means = mean_parts(sizes, plan.overlap)
        self.case_spread = sum(
            sum(part for name, part in means.items() if kind in name) ** 2
            / (plan.n_sets * (counts[kind] - 1))
            for kind in components.classes
        )
        self.case_df = plan.cases - 1
        self.case_weights = 1 / np.array([counts[kind] for kind in components.classes])
        own = mean_parts(components.apart, plan.overlap)
        self.apart = sum(own.values())  # of the two figures' own variances
        self.apart_by_cases = self.apart - own["R"]
        self.readers_per_case = float(plan.loads().sum() / plan.per_modality)


@dataclass(frozen=True)
class PowerFormula:
    rule: VarianceRule
    level: float = 0.95
    one_sided: bool = False  # at half of 1 - level, as the interval's lower limit is
    fixed: Fixed | None = None
    symmetric: bool = False  # as the option of `mrmc`
    is_textbook: bool = False
    n_nodes: int = 24  # for the readers' scatter

    def power(
        self,
        components: Components,
        plan: SamplingPlan,
        distance: float,
        drift: Drift | None = None,
        margin: MarginTest | None = None,
    ) -> float:
        """`distance` is from the null hypothesis, or the margin, to the true difference."""
        expected = Expected(components, plan)
        pooled = expected.pooled
        if self.fixed == "cases" or self.is_textbook or (self.fixed and self.symmetric):
            by_fixed = {"readers": np.inf, "cases": pooled.reader_df, None: pooled.hillis_df}
            df, shift = np.array([by_fixed[self.fixed]]), distance / np.sqrt(self.variance(pooled))
            return float(self._beyond(self._critical(df), df, shift)[0])
        slope = drift.slope(plan.overlap, plan.same_cases) if drift else 0.0
        side = -1 if distance < 0 and not self.one_sided else 1  # on which the truth lies
        return self._over_scatter(
            expected, side * distance, side * slope, None if self.symmetric else margin
        )

    def variance(self, pooled: Pooled) -> float:
        if self.fixed == "readers":
            return pooled.shared_cases + pooled.case_noise
        return pooled.between_readers if self.fixed == "cases" else pooled.variance

    def _over_scatter(
        self, expected: Expected, distance: float, slope: float, margin: MarginTest | None
    ) -> float:
        """The test takes its variance and its df from how the readers happen to scatter. With few
        readers, putting in the expected scatter misjudges the power, so this averages over it."""
        mean, usual = expected.pooled, self.variance(expected.pooled)
        nodes, weights = _quadrature(self.n_nodes)
        luck = special.chdtri(expected.scatter_df, nodes) / expected.scatter_df
        seen = [
            Pooled(between, mean.reader_df, mean.shared_cases, mean.case_noise)
            for between in mean.between_readers * luck
        ]
        variance, df = np.array([self._spread(pooled, expected) for pooled in seen]).T
        t = self._critical(df)
        critical = t * np.sqrt(variance / usual)
        df_of_cases = np.maximum(variance**2 / max(expected.case_spread, 1e-100), 1)

        def power(critical: FloatArray, shift: float, slope: float = 0.0) -> float:
            # The bar rises with the estimate, which leaves this much of the estimate's own spread.
            left = np.maximum(1 - critical * slope / 2, _LEAST_SPREAD)
            chances = self._beyond(critical / left, df_of_cases, shift / left)
            return float(np.clip(weights @ chances, 0, 1))

        if margin is None:
            return power(critical, distance / np.sqrt(usual), slope)
        apart = expected.apart_by_cases if self.fixed else expected.apart
        return sum(
            chance
            * power(
                critical * self._stretches(test, expected, times * variance, times * apart, t),
                distance / np.sqrt(times * usual),
            )
            for chance, times, test in margin.levels(
                mean.shared_cases + mean.case_noise, expected.apart_by_cases
            )
        )

    def _stretches(
        self,
        margin: MarginTest,
        expected: Expected,
        variance: FloatArray,
        apart: float,
        t: FloatArray,
    ) -> FloatArray:
        """They change smoothly with the scatter, so a few are enough."""
        step = case_step(float(expected.case_weights.max()), margin.kind, expected.readers_per_case)
        z = critical_value(np.inf, self.level)
        n = np.inf if self.fixed else expected.pooled.reader_df + 1
        places = np.arange(len(t))
        some = places[len(t) // 4 :: len(t) // 4 + 1]
        found = [margin.stretch(float(variance[i]), apart, step, n, float(t[i]), z) for i in some]
        return np.interp(places, some, found)

    def _spread(self, pooled: Pooled, expected: Expected) -> tuple[float, float]:
        if self.fixed:
            return self.variance(pooled), case_df(expected.case_weights)
        return self.rule.spread(
            Seen(pooled, expected.case_spread, expected.case_df, self.symmetric)
        )

    def _critical(self, df: FloatArray) -> FloatArray:
        return special.stdtrit(np.minimum(df, 1e12), (1 + self.level) / 2)

    def _beyond(
        self, critical: FloatArray, df: FloatArray, shift: FloatArray | float
    ) -> FloatArray:
        """The chance that a non-central t statistic is significant."""
        chance = np.zeros(len(df))
        for side in (shift,) if self.one_sided else (shift, -shift):
            exact = special.nctdtr(np.minimum(df, _NORMAL_DF), -side, -critical)
            # SciPy gives NaN far in the tails, where the normal's 0 or 1 is right too.
            is_exact = (df < _NORMAL_DF) & np.isfinite(exact)
            chance += np.where(is_exact, exact, special.ndtr(side - critical))
        return np.minimum(chance, 1)
