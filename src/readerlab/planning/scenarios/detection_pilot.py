"""Variance components from a pilot's ratings, and how far chance could have moved them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from readerlab.core.mentions import mention
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference.intervals import ZERO_VARIANCE
from readerlab.numerics.roc import one_shot
from readerlab.numerics.roc.figures_of_merit import Figure, UStatistic
from readerlab.numerics.roc.readings import Readings, products, ratio
from readerlab.planning.methods import ONE_SHOT
from readerlab.planning.models.calibration import fitted_to
from readerlab.planning.models.components import (
    Components,
    Sizes,
    expected_scatter,
    reader_covariances,
)
from readerlab.planning.models.detection_model import HIGHEST_FIGURE, DetectionModel
from readerlab.planning.models.sampling_plan import overlap_of
from readerlab.planning.outcomes import DetectionOutcome, room
from readerlab.planning.scenarios.luck import Luck, ReaderScatter, beyond_noise


@dataclass(frozen=True)
class DetectionPilot:
    """The series of `readings` are the reference's readers, then the same ones under the other."""

    outcome: DetectionOutcome
    readings: Readings
    figure: Figure
    has_floor: bool  # the textbook formula has none
    n_cases: int  # `readings` counts clusters
    prevalence: float

    @property
    def n_readers(self) -> int:
        return self.readings.n_series // 2

    @property
    def figures(self) -> FloatArray:
        """Modalities x readers."""
        return self.figure.estimate.reshape(2, -1)

    @property
    def counts(self) -> dict[str, float]:
        """The cases of each class under one modality."""
        n = self.readings.n_cases / (1 if self.has_same_cases else 2)
        return {"N": n * (1 - self.prevalence), "D": n * self.prevalence, "C": n}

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
        raw = self._by_moments() if self.outcome.rule is ONE_SHOT else self._by_jackknife()
        return Components(_within_bounds(raw.paired), _within_bounds(raw.apart))

    def _by_moments(self) -> Components:
        sums = cast(UStatistic, self.figure).case_sums
        reader = np.tile(np.arange(self.n_readers), 2)
        weights = np.repeat(np.eye(2), self.n_readers, axis=1) / self.n_readers
        *own, cross = (
            one_shot.moments(sums, reader, weights[a], weights[b]).components()
            for a, b in ((0, 0), (1, 1), (0, 1))
        )
        return Components.of_moments(own, cross, self.outcome.one_class)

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
        return Components.of_moments(
            [own, own], {"C": cov3, "CR": cov1 - cov3}, self.outcome.one_class
        )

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
        largest = self.outcome.largest
        baseline = min((self.figures.mean(axis=1).min() - 2 * se) / largest, HIGHEST_FIGURE)
        typical_sd = self.outcome.typical["effect_sd"] * largest
        return ReaderScatter(variance, *noise, typical_sd, self.has_floor, room(baseline))

    def components(self, luck: Luck | None = None, effect_sd: float | None = None) -> Components:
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
        of_effects = self.scatter.true_variance(luck) if effect_sd is None else effect_sd**2
        return Components(paired | {"R": of_effects}, apart | {"R": max(of_levels, 0.0)})

    def model(self, components: Components, same_cases: bool) -> DetectionModel:
        """One that gives the pilot's figures and these components."""
        readings, lowest = self.readings, 0.01 if self.outcome.is_binary else 0.5
        figures = np.clip(self.figures.mean(axis=1), lowest, HIGHEST_FIGURE - 0.004)
        model = DetectionModel(self.outcome.name, tuple(figures.tolist()))
        if self.outcome.has_marks:
            unmarked = np.isinf(readings.score[~readings.is_diseased]).mean()
            n_lesions = readings.is_diseased.sum() / readings.weight[readings.is_diseased].sum()
            false_marks = float(-np.log(np.clip(unmarked, 0.01, 0.95)))
            model = replace(model, lesions_per_case=float(n_lesions), false_marks=false_marks)
        return fitted_to(model, components, self.counts, same_cases)

    def problem(self, same_cases: bool) -> str | None:
        """Why no study with this pairing can be planned from the pilot, if none can."""
        if same_cases and not self.has_same_cases:
            unpaired = mention("unpaired", True)
            return f"its modalities had different cases, so only {unpaired} studies follow from it"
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
        times, changed = luck.of_case_variance(self._case_df), dict(sizes)
        for name in (name for name in sizes if "R" not in name):
            changed[name] = beyond_noise(times, sizes[name], sizes[name + "R"] / self.n_readers)
            changed[name + "R"] *= np.sqrt(times)  # every reader shows it, so it is surer
        return changed


def _within_bounds(sizes: Sizes) -> Sizes:
    bounded = {}
    for name in (name for name in sizes if "R" not in name):
        whole = np.maximum(sizes[name] + sizes[name + "R"], 0)
        bounded[name] = float(np.clip(sizes[name], 0, whole))
        bounded[name + "R"] = float(whole - bounded[name])
    return bounded
