"""Variance components from a pilot's ratings, and how far chance could have moved them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from readerlab.analysis.detection.averages import Averages
from readerlab.analysis.detection.inputs import RocStudy
from readerlab.analysis.detection.metrics import Metric
from readerlab.analysis.mrmc.selection import default_method, why_not
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.codes import combined_codes
from readerlab.numerics.inference.intervals import ZERO_VARIANCE
from readerlab.numerics.roc import one_shot
from readerlab.numerics.roc.figures_of_merit import Figure, UStatistic
from readerlab.numerics.roc.readings import Readings, products, ratio
from readerlab.planning.models.components import (
    Components,
    Sizes,
    expected_scatter,
    reader_covariances,
)
from readerlab.planning.models.detection_model import BINARY_CLASS, HIGHEST_FIGURE
from readerlab.planning.models.plan import overlap_of
from readerlab.planning.scenarios.pilot_levels import Luck, ReaderScatter
from readerlab.planning.scenarios.typical import TYPICAL, room


@dataclass(frozen=True)
class DetectionPilot:
    """The series of `readings` are the reference's readers, then the same ones under the other."""

    metric: Metric
    readings: Readings
    is_one_shot: bool  # otherwise the covariances are the jackknife's
    typical_sd: float  # of readers' effects
    has_floor: bool  # the textbook formula has none
    n_cases: int  # `readings` counts clusters
    prevalence: float

    @classmethod
    def of(cls, study: RocStudy, pair: tuple[int, int], method: str) -> "DetectionPilot":
        averages = Averages(study)
        is_one_shot = method == "one-shot" or (
            method != "or" and default_method(averages) == "one-shot"
        )
        reason = why_not("one-shot" if is_one_shot else "or", averages)
        if study.metric.name == "pooled":
            reason = "the pooled AUC is not an average of the readers' own figures"
        if reason:
            raise OptionError(f"No plan can be made: {reason}. Change --method or --metric.")
        readers = np.intersect1d(*(study.reader[study.modality == m] for m in pair))
        if len(readers) < 2:
            raise AnalysisError(
                "A pilot needs at least two readers who read under both modalities. Without one, "
                "leave out the file and state --baseline and --effect."
            )
        place = np.full(len(study.reader), -1)
        for side, modality in enumerate(pair):
            own = (study.modality == modality) & np.isin(study.reader, readers)
            place[own] = side * len(readers) + np.arange(len(readers))
        series = place[study.readings.series]
        rows = np.argsort(series, kind="stable")[(series < 0).sum() :]
        kept = study.readings.keeping(rows)
        case = combined_codes([kept.case], len(rows))
        readings = replace(
            kept, series=series[rows], case=case, n_series=2 * len(readers), n_cases=case.max() + 1
        )
        typical = TYPICAL.get(study.metric.name, TYPICAL["auc"])["effect_sd"] * study.metric.largest
        return cls(
            study.metric,
            readings,
            is_one_shot,
            typical,
            method != "or",
            *_case_mix(study, pair, readers),
        )

    @property
    def n_readers(self) -> int:
        return self.readings.n_series // 2

    @cached_property
    def figure(self) -> Figure:
        return self.metric.figure(self.readings)

    @property
    def figures(self) -> FloatArray:
        """Modalities x readers."""
        return self.figure.estimate.reshape(2, -1)

    @property
    def counts(self) -> dict[str, float]:
        """The cases of each class under one modality."""
        n = self.readings.n_cases / (1 if self.has_same_cases else 2)
        return {"N": n * (1 - self.prevalence), "D": n * self.prevalence, "C": n}

    @property
    def _one_class(self) -> str:
        """A cluster may hold both classes, so a plan from clusters keeps the pilot's mix."""
        is_mixed = self.metric.needs == "both" or self.readings.has_clusters
        return "C" if is_mixed else BINARY_CLASS[self.metric.name]

    def _shared(self, kind: str) -> FloatArray:
        """Series x series: the cases of a class that both read."""
        counted = self.figure.readings
        is_of_kind = {"N": ~counted.is_diseased, "D": counted.is_diseased}.get(kind, True)
        return products(1.0 * (counted.matrix(counted.weight * is_of_kind) > 0))

    @cached_property
    def has_same_cases(self) -> bool:
        return bool(self._shared("C")[: self.n_readers, self.n_readers :].any())

    @cached_property
    def _of_cases(self) -> Components:
        """No variance is negative. What readers would share beyond the whole is cut off too."""
        raw = self._by_moments() if self.is_one_shot else self._by_jackknife()
        return Components(_within_bounds(raw.paired), _within_bounds(raw.apart))

    def _by_moments(self) -> Components:
        sums = cast(UStatistic, self.figure).case_sums
        reader = np.tile(np.arange(self.n_readers), 2)
        weights = np.repeat(np.eye(2), self.n_readers, axis=1) / self.n_readers
        *own, cross = (
            one_shot.moments(sums, reader, weights[a], weights[b]).components()
            for a, b in ((0, 0), (1, 1), (0, 1))
        )
        return Components.of_moments(own, cross, self._one_class)

    def _by_jackknife(self) -> Components:
        """Obuchowski and Rockette's Var, Cov1, Cov2 and Cov3, scaled to a single case."""
        covariance, overlap = self.figure.jackknife_covariance, overlap_of(self._shared("C"))
        other_modality, other_reader = (
            index[:, None] != index for index in np.indices((2, self.n_readers)).reshape(2, -1)
        )
        var, cov1, cov2, cov3 = (
            covariance[cells].sum() / overlap[cells].sum() if overlap[cells].any() else np.nan
            for r in (False, True)
            for m in (False, True)
            for cells in [(other_modality == m) & (other_reader == r)]
        )
        own = {"C": cov2, "CR": var - cov2}
        return Components.of_moments([own, own], {"C": cov3, "CR": cov1 - cov3}, self._one_class)

    def _noise(self, sizes: Sizes) -> tuple[float, float]:
        """The scatter that cases alone give the pilot's readers, and its df."""
        first = slice(self.n_readers)
        parts = reader_covariances(sizes, lambda kind: overlap_of(self._shared(kind)[first, first]))
        return expected_scatter(np.sum(list(parts.values()), axis=0))

    @cached_property
    def scatter(self) -> ReaderScatter:
        """Of the readers' own differences."""
        variance = float(np.var(self.figures[1] - self.figures[0], ddof=1))
        noise = self._noise(self._of_cases.sizes_of_cases(self.has_same_cases))
        # A pilot that drew easy cases must not also make its readers seem more alike.
        se = np.sqrt(max(self.figure.jackknife_covariance.mean(), 0))
        baseline = min(
            (self.figures.mean(axis=1).min() - 2 * se) / self.metric.largest, HIGHEST_FIGURE
        )
        return ReaderScatter(variance, *noise, self.typical_sd, self.has_floor, room(baseline))

    def components(self, luck: Luck | None = None) -> Components:
        """For one case: as estimated, or else ones that could as well be true."""
        of_levels = self.figures.var(axis=1, ddof=1).sum() - self._noise(self._of_cases.apart)[0]
        cases_per_unit = 1.0
        if self.readings.has_clusters:
            cases_per_unit = self.n_cases / self.figure.readings.used_cases.sum()
        paired, apart = (
            {
                name: size * cases_per_unit
                for name, size in (self._with_luck(sizes, luck) if luck else sizes).items()
            }
            for sizes in (self._of_cases.paired, self._of_cases.apart)
        )
        return Components(
            paired | {"R": self.scatter.true_variance(luck)}, apart | {"R": max(of_levels, 0.0)}
        )

    def problem(self, same_cases: bool) -> str | None:
        """Why no study with this pairing can be planned from the pilot, if none can."""
        if same_cases and not self.has_same_cases:
            return "its modalities had different cases, so only --unpaired studies follow from it"
        sizes = list(self._of_cases.sizes_of_cases(same_cases).values())
        if np.isnan([*sizes, *self._of_cases.sizes_of_cases(self.has_same_cases).values()]).any():
            return "it needs readers who read the same cases, at least two of each class"
        if not sum(sizes) > ZERO_VARIANCE:
            return "its figures do not vary from case to case"
        return None

    @cached_property
    def _case_df(self) -> float:
        """Of the variance that cases give the mean difference. Near 1 it rests on a few of them."""
        signs = np.repeat([-1.0, 1.0], self.n_readers)
        squares = np.asarray(signs @ self.figure.changes)[self.figure.readings.used_cases] ** 2
        kurtosis = float(ratio(np.mean(squares**2), np.mean(squares) ** 2))
        return 2 * len(squares) / (np.fmax(kurtosis, 3) - 1)

    def _with_luck(self, sizes: Sizes, luck: Luck) -> Sizes:
        """What the pilot saw of a case is its mean over the readers, with some of their noise."""
        times, changed = luck.of_case_variance(self._case_df), dict(sizes)
        for name in (name for name in sizes if "R" not in name):
            noise = sizes[name + "R"] / self.n_readers
            changed[name] = max(times * (sizes[name] + noise) - noise, 0.0)
            changed[name + "R"] *= np.sqrt(times)  # every reader shows it, so it is surer
        return changed


def _case_mix(study: RocStudy, pair: tuple[int, int], readers: IntArray) -> tuple[int, float]:
    """The number of cases, and the share of them with any disease."""
    items = study.items
    is_kept = np.isin(items.codes("modality"), pair) & np.isin(items.codes("reader"), readers)
    diseased = items.frame["diseased"][is_kept].groupby(items.codes("case")[is_kept]).any()
    return len(diseased), float(diseased.mean())


def _within_bounds(sizes: Sizes) -> Sizes:
    bounded = {}
    for name in (name for name in sizes if "R" not in name):
        whole = np.maximum(sizes[name] + sizes[name + "R"], 0)
        bounded[name] = float(np.clip(sizes[name], 0, whole))
        bounded[name + "R"] = float(whole - bounded[name])
    return bounded
