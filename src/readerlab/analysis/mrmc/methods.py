"""The variance methods. Each gives a contrast of modalities its variance and df."""

from abc import ABC, abstractmethod
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

import numpy as np

from readerlab.analysis.common.clusters import FEW_CLUSTERS
from readerlab.analysis.comparing.old_margins import margin_p_values
from readerlab.analysis.detection.averages import Averages, Contrast
from readerlab.analysis.mrmc.limits import with_score_limits
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference import pooling, variance_components
from readerlab.numerics.inference.intervals import ZERO_VARIANCE, Estimate, f_p
from readerlab.numerics.roc import one_shot
from readerlab.numerics.roc.figures_of_merit import UStatistic
from readerlab.numerics.roc.readings import as_dense
from readerlab.numerics.roc.resampling import redrawn_figures, strata, times_drawn

_Key = tuple[tuple[int, float], ...]  # a contrast
_ALIKE_IN_ROOM = 1.3  # figures that lie more unequally near a bound share no variance


class Component(NamedTuple):
    component: str
    estimate: float
    modality: str | None = None  # one-shot has a set for each two modalities
    other: str | None = None
    coefficient: float = np.nan


class Method(ABC):
    """Only with `is_default` has it score limits, and guards for small studies."""

    name: str

    def __init__(self, averages: Averages, is_default: bool = False) -> None:
        self.averages, self.study, self.options = averages, averages.study, averages.options
        self.is_default = is_default
        self._plain_estimates: dict[_Key, Estimate] = {}

    def for_these_readers(self) -> Self:
        """The same method with the readers fixed, sharing what was computed over cases."""
        fixed = copy(self)
        fixed.options, fixed._plain_estimates = replace(self.options, fixed="readers"), {}
        return fixed

    @property
    def figures(self) -> FloatArray:
        """Per series."""
        return self.averages.figure.estimate

    @property
    @abstractmethod
    def case_covariance(self) -> FloatArray: ...

    @abstractmethod
    def spread(self, contrast: Contrast) -> tuple[float, float]:
        """The variance and the degrees of freedom."""

    @abstractmethod
    def components(self) -> list[Component]: ...

    def estimate(self, contrast: Contrast) -> Estimate:
        """Of one modality, or of the first of two less the second."""
        found = self._plain(contrast)
        if not self.is_default:
            return found
        alone = [self._plain({modality: 1}) for modality in contrast]
        return with_score_limits(found, contrast, alone, self.averages, bool(self.options.fixed))

    def _plain(self, contrast: Contrast) -> Estimate:
        if (key := tuple(contrast.items())) not in self._plain_estimates:
            self._plain_estimates[key] = self._computed(contrast)
        return self._plain_estimates[key]

    def _computed(self, contrast: Contrast) -> Estimate:
        value = self.averages.value(contrast, self.figures)
        if self.options.fixed != "cases" and not self.averages.has_two_cases(contrast):
            return Estimate(value, np.nan)
        return Estimate(value, *self.spread(contrast))

    def row(self, contrast: Contrast) -> dict[str, Any]:
        found, margin = self.estimate(contrast), self.options.margin
        row: dict[str, Any] = {"variance": found.variance, "method": self.name_for(contrast)}
        if len(contrast) == 1:
            return found.interval(self.options.level) | row
        if margin:
            row |= margin_p_values(found.tail(-margin, -1), found.tail(margin, 1))
        return found.summary(self.options.level) | row

    def name_for(self, contrast: Contrast) -> str:
        """The method that answers for this contrast."""
        return self.name

    def _table(self, values: FloatArray) -> FloatArray:
        """Series as modalities x readers, on the last axis."""
        return values.reshape(*values.shape[:-1], len(self.study.modalities), -1)

    def _overall(self, components: dict[str, float]) -> list[Component]:
        return [Component(name, size) for name, size in components.items() if not np.isnan(size)]


class ObuchowskiRockette(Method):
    """With `pools`, pairs share the analysis of variance of all modalities, if that exists."""

    name = "or"

    def __init__(
        self,
        averages: Averages,
        figures: FloatArray,
        covariance: FloatArray,
        pools: bool = True,
        is_default: bool = False,
    ) -> None:
        super().__init__(averages, is_default)
        self._figures, self._covariance = figures, covariance
        self._pooled: dict[_Key, pooling.Pooled] = {}
        self.pools = pools and self.study.has_paired_readers and len(self.study.modalities) > 2
        if self.pools and is_default:
            shares = averages.weights @ figures / self.study.metric.largest
            room = shares * (1 - shares)
            self.pools = bool(room.max() <= _ALIKE_IN_ROOM * room.min())

    @property
    def figures(self) -> FloatArray:
        return self._figures

    @property
    def case_covariance(self) -> FloatArray:
        return self._covariance

    def spread(self, contrast: Contrast) -> tuple[float, float]:
        if self.pools and len(contrast) == 2:
            variance, df = self._overall_spread()
            return 2 * variance, df
        return self._spread_of(self.pooled(contrast), 1)

    def _overall_spread(self) -> tuple[float, float]:
        return self._spread_of(self._pooled_over_modalities, len(self._orthonormal))

    def _spread_of(self, pooled: pooling.Pooled, n_contrasts: int) -> tuple[float, float]:
        if self.options.fixed == "readers":
            return pooled.shared_cases + pooled.case_noise, np.inf
        if self.options.fixed == "cases":
            return pooled.between_readers, pooled.reader_df
        if not self.is_guarded:
            return pooled.variance, pooled.hillis_df
        fewer = pooled.guarded(n_contrasts * (self.study.readings.n_cases - 1))[1]
        return pooled.variance, min(pooled.hillis_df, fewer)

    @property
    def is_guarded(self) -> bool:
        """Hillis's degrees of freedom find too many differences with few readers or cases."""
        has_few_cases = self.study.readings.n_cases < FEW_CLUSTERS
        has_few_readers = 1 < self.averages.n_readers.max() <= pooling.FEW_READERS
        return self.is_default and not self.options.fixed and (has_few_cases or has_few_readers)

    def pooled(self, contrast: Contrast) -> pooling.Pooled:
        if (key := tuple(contrast.items())) not in self._pooled:
            self._pooled[key] = self._pool(contrast)
        return self._pooled[key]

    def _pool(self, contrast: Contrast) -> pooling.Pooled:
        used = np.flatnonzero(np.isin(self.study.modality, list(contrast)))
        signed, share = (
            self.averages.signed(contrast)[used],
            self.averages.weights.sum(axis=0)[used],
        )
        covariance = self._covariance[np.ix_(used, used)] * np.outer(signed, signed)
        panel = pooling.Panel(self.study.reader[used], self.study.modality[used], share)
        return pooling.pool(signed * self._figures[used], covariance, panel)

    @cached_property
    def _orthonormal(self) -> list[Contrast]:
        n = len(self.study.modalities)
        return [dict(enumerate(column)) for column in np.linalg.qr(np.eye(n) - 1 / n)[0].T[:-1]]

    @cached_property
    def _pooled_over_modalities(self) -> pooling.Pooled:
        return pooling.average([self.pooled(contrast) for contrast in self._orthonormal])

    def overall_test(self) -> dict[str, float]:
        """That all modalities have the same figure."""
        variance, df = self._overall_spread()
        squares = [
            self.averages.value(contrast, self._figures) ** 2 for contrast in self._orthonormal
        ]
        is_testable = variance > ZERO_VARIANCE and self.averages.has_two_cases(self._orthonormal[0])
        statistic = float(np.mean(squares)) / variance if is_testable else np.nan
        return {
            "statistic": statistic,
            "df": len(squares),
            "denominator_df": df,
            "p": f_p(statistic, len(squares), df),
        }

    def components(self) -> list[Component]:
        if not self.study.has_paired_readers:
            return []
        return self._overall(
            variance_components.obuchowski_rockette(self._table(self._figures), self._covariance)
        )


class OrdinalRegression(ObuchowskiRockette):
    name = "ordinal"

    def __init__(self, averages: Averages) -> None:
        from readerlab.numerics.roc.ordinal_roc import ordinal_areas

        super().__init__(averages, *ordinal_areas(averages.study.readings, averages.study.modality))


class DorfmanBerbaumMetz(ObuchowskiRockette):
    """The analysis of jackknife pseudovalues. Hillis showed that its test is Obuchowski and
    Rockette's with jackknife covariances, but for finite df when readers are fixed."""

    name = "dbm"

    def __init__(self, averages: Averages) -> None:
        super().__init__(averages, averages.figure.estimate, averages.figure.jackknife_covariance)

    def _spread_of(self, pooled: pooling.Pooled, n_contrasts: int) -> tuple[float, float]:
        variance, df = super()._spread_of(pooled, n_contrasts)
        if self.options.fixed == "readers" or not pooled.reader_df:
            df = n_contrasts * (self.averages.figure.readings.used_cases.sum() - 1)
        return variance, df

    @cached_property
    def pseudovalues(self) -> FloatArray:
        return variance_components.pseudovalues(
            self._table(self.figures),
            as_dense(self.averages.figure.changes)[:, self.averages.figure.readings.used_cases],
        )

    def components(self) -> list[Component]:
        return self._overall(variance_components.dorfman_berbaum_metz(self.pseudovalues))


class OneShot(Method):
    name = "one-shot"

    def __init__(self, averages: Averages, is_default: bool = False) -> None:
        super().__init__(averages, is_default)
        self.sums, weights = cast(UStatistic, averages.figure).case_sums, averages.weights
        self.moments = {
            (a, b): one_shot.moments(self.sums, self.study.reader, weights[a], weights[b])
            for a in range(len(weights))
            for b in range(a, len(weights))
        }

    @cached_property
    def case_covariance(self) -> FloatArray:
        return self.sums.unbiased_covariance

    def variance(self, contrast: Contrast) -> float:
        return sum(
            x * y * self._covariance(*sorted((a, b)))
            for a, x in contrast.items()
            for b, y in contrast.items()
        )

    def spread(self, contrast: Contrast) -> tuple[float, float]:
        variance = self.variance(contrast)
        if self.options.fixed == "readers":
            return variance, np.inf
        own = [self.moments[m, m] for m in contrast]
        cross = self.moments[min(contrast), max(contrast)] if len(contrast) > 1 else None
        return variance, one_shot.degrees_of_freedom(
            variance, own, cross, self.options.df_rule == "imrmc"
        )

    def _covariance(self, a: int, b: int) -> float:
        weights, n_readers = self.averages.weights, self.averages.n_readers
        if self.options.fixed != "readers" and min(n_readers[a], n_readers[b]) > 1:
            return self.moments[a, b].covariance
        # Fixed readers, or a lone one, are no sample of readers, so only cases vary.
        rows, columns = weights[a] > 0, weights[b] > 0
        return float(
            weights[a, rows] @ self.case_covariance[np.ix_(rows, columns)] @ weights[b, columns]
        )

    def row(self, contrast: Contrast) -> dict[str, Any]:
        biased = sum(
            x * y * self.moments[min(a, b), max(a, b)].biased_covariance
            for a, x in contrast.items()
            for b, y in contrast.items()
        )
        exists = self.averages.has_two_cases(contrast)
        readers_vary = not self.options.fixed and self.averages.n_readers[list(contrast)].min() > 1
        return super().row(contrast) | {
            "one_shot_variance": self.variance(contrast) if exists else np.nan,
            "biased_variance": biased if readers_vary else np.nan,
        }

    def components(self) -> list[Component]:
        names = self.study.modalities
        return [
            Component(name, size, names[a], names[b], found.component_coefficients[name])
            for (a, b), found in self.moments.items()
            for name, size in found.components().items()
        ]


class Bootstrap(Method):
    """Cases are drawn within their class, and their modalities if unpaired; readers likewise."""

    name = "bootstrap"

    def __init__(self, averages: Averages) -> None:
        super().__init__(averages)
        rng, n, readings = (
            np.random.default_rng(self.options.seed),
            self.options.resamples,
            self.study.readings,
        )
        self.draws = np.tile(self.figures, (n, 1))
        if self.options.fixed != "cases":
            kind = 2 * self.study.modality[readings.series] + readings.is_diseased
            groups = strata(readings.case, kind)
            self.draws = redrawn_figures(averages.figure, groups, n, self.options.seed)
        # A draw that leaves a reader without a class says nothing new about that reader.
        self.draws = np.where(np.isnan(self.draws), self.figures, self.draws)
        self.reader_times = np.ones(self.draws.shape)
        if self.options.fixed != "readers":
            groups = strata(self.study.reader, self.study.modality)
            self.reader_times = np.array(
                [times_drawn(groups, rng)[self.study.reader] for _ in range(n)]
            )

    def for_these_readers(self) -> Self:
        fixed = super().for_these_readers()
        fixed.reader_times = np.ones(self.draws.shape)
        return fixed

    @cached_property
    def case_covariance(self) -> FloatArray:
        return np.atleast_2d(np.cov(self.draws.T))

    def spread(self, contrast: Contrast) -> tuple[float, float]:
        weights = self.averages.weights
        values = sum(
            sign * (self.reader_times * self.draws) @ weights[m] / (self.reader_times @ weights[m])
            for m, sign in contrast.items()
        )
        return float(np.var(values, ddof=1)), np.inf

    def components(self) -> list[Component]:
        if not self.study.has_paired_readers or self.options.fixed == "cases":
            return []
        return self._overall(variance_components.beiden_wagner_campbell(self._table(self.draws)))
