"""Each series' figure, and the weights that average the readers of each modality."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from readerlab.analysis.detection.inputs import RocStudy
from readerlab.core.errors import OptionError
from readerlab.numerics.arrays import BoolArray, FloatArray
from readerlab.numerics.roc.figures_of_merit import Figure, Proportion, Wilcoxon
from readerlab.numerics.roc.one_shot import least_variance_weights
from readerlab.numerics.roc.readings import products, ratio

Contrast = dict[int, float]  # modality -> its coefficient


class Averages:
    def __init__(self, study: RocStudy) -> None:
        self.study, self.options = study, study.options
        self.member = np.arange(len(study.modalities))[:, None] == study.modality
        self.n_readers = self.member.sum(axis=1)

    @cached_property
    def figure(self) -> Figure:
        return self.study.metric.figure(self.study.readings)

    @cached_property
    def class_counts(self) -> tuple[FloatArray, FloatArray]:
        """Per series: its non-diseased items, and its diseased ones."""
        readings = self.study.readings
        return readings.total(~readings.is_diseased), readings.total(readings.is_diseased)

    @cached_property
    def weights(self) -> FloatArray:
        """Modalities x series; each row sums to 1."""
        metric, (absent, present) = self.study.metric, self.class_counts
        load = np.ones(len(absent))
        if metric.name == "pooled":
            if self.options.weights != "equal":
                raise OptionError(
                    "--metric pooled weighs every reading alike, and takes no --weights."
                )
            load = self._normalised(absent).sum(axis=0) + self._normalised(present).sum(axis=0)
        elif self.options.weights == "cases":
            load = {"both": absent * present, "diseased": present, "non-diseased": absent}[
                metric.needs
            ]
        elif self.options.weights == "optimal":
            if not isinstance(figure := self.figure, Proportion):
                raise OptionError(
                    "--weights optimal is for proportions: pc, or sensitivity or specificity at "
                    "a threshold."
                )
            return np.array(
                [
                    least_variance_weights(figure.case_sums, self.study.reader, row)
                    for row in self._normalised(load)
                ]
            )
        return self._normalised(load)

    @cached_property
    def case_weights(self) -> FloatArray:
        """Modalities x classes: 1 over the effective number of sampled cases; 0 if not needed."""
        return np.sum(self._unit_weights**2, axis=2) * self._is_needed

    @property
    def _is_needed(self) -> BoolArray:
        needs = self.study.metric.needs
        return np.array([needs != "diseased", needs != "non-diseased"])

    @cached_property
    def _unit_weights(self) -> FloatArray:
        """Modalities x classes x sampled units: the share of each in its class's mean."""
        readings, shape = self.study.readings, (len(self.member), 2, self.study.readings.n_cases)
        cell = 2 * readings.series + readings.is_diseased
        totals = np.bincount(cell, readings.weight, 2 * readings.n_series)
        per_cell = ratio(np.repeat(self.weights.sum(axis=0), 2), totals)
        start = (2 * self.study.modality[:, None] + np.arange(2)).ravel() * readings.n_cases
        place, values = start[cell] + readings.case, readings.weight * per_cell[cell]
        return np.bincount(place, values, int(np.prod(shape))).reshape(shape)

    def _normalised(self, load: FloatArray) -> FloatArray:
        return self.member * load / (self.member @ load)[:, None]

    def signed(self, contrast: Contrast) -> FloatArray:
        return np.array(list(contrast.values())) @ self.weights[list(contrast)]

    def value(self, contrast: Contrast, figures: FloatArray) -> float:
        return sum(sign * float(self.weights[m] @ figures) for m, sign in contrast.items())

    def is_even(self, contrast: Contrast) -> bool:
        """Each modality's readers had equal loads, and the modalities share all readers or none."""
        members = self.member[list(contrast)]
        panels = [set(self.study.reader[member]) for member in members]
        is_equal = all(np.ptp(n[member]) == 0 for n in self.class_counts for member in members)
        return is_equal and (panels[0] == panels[-1] or not panels[0] & panels[-1])

    def has_two_cases(self, contrast: Contrast) -> bool:
        """Whether each modality has two sampled units of each class that it needs."""
        return bool((self._least_units[list(contrast)] > 1).all())

    @cached_property
    def readers_per_case(self) -> FloatArray:
        """Per modality."""
        readings = self.study.readings
        n_items = self.member @ [span.stop - span.start for span in readings.spans]
        n_units = self._unit_weights.any(axis=1).sum(axis=1)
        return np.maximum(n_items / n_units / readings.items_per_case, 1)

    @cached_property
    def _least_units(self) -> FloatArray:
        return (self._unit_weights > 0).sum(axis=2)[:, self._is_needed].min(axis=1)

    def pooled_scores(self) -> tuple[FloatArray, FloatArray]:
        """Figures whose weighted mean is the AUC of the pooled scores, and their case covariance.

        A reader's figure is that AUC plus the reader's share in its deviation, to first order.
        """
        readings, share = self.study.readings, self.weights.sum(axis=0)
        modality = self.study.modality[readings.series]
        order = np.argsort(modality, kind="stable")
        together = Wilcoxon(
            replace(readings.keeping(order), series=modality[order], n_series=len(self.member))
        )
        influence = together.placements[np.argsort(order)] / share[readings.series]
        offsets = readings.total(influence)
        centred = influence - (offsets / readings.total(readings.weight))[readings.series]
        covariance = (
            products(readings.matrix(centred)) * readings.n_cases / max(readings.n_cases - 2, 1)
        )
        return together.estimate[self.study.modality] + offsets, covariance
