"""Reader-averaged AUCs and their differences, by the one-shot or the Obuchowski-Rockette method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from readerlab.analysis.mrmc.study import RocStudy
from readerlab.numerics import auc, one_shot, pooling
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference import ZERO_VARIANCE, Estimate
from readerlab.options import MrmcOptions

Contrast = dict[int, float]  # modality -> its sign


@dataclass(frozen=True)
class Answer:
    estimate: Estimate
    method: str
    one_shot_variance: float
    biased_variance: float


class AucEstimator:
    def __init__(self, study: RocStudy, options: MrmcOptions) -> None:
        self.study, self.options = study, options
        self.placed = auc.placements(study.readings)
        self.sums = one_shot.case_sums(self.placed)
        load = self.placed.n_absent * self.placed.n_present
        weight = load if options.weights == "cases" else np.ones(len(load))
        member = np.arange(len(study.modalities))[:, None] == study.modality
        self.weights: FloatArray = member * weight / (member @ weight)[:, None]
        self.moments = {
            (a, b): one_shot.moments(self.sums, study.reader, self.weights[a], self.weights[b])
            for a in range(len(member))
            for b in range(a, len(member))
        }
        self.n_readers = member.sum(axis=1)

    def answer(self, contrast: Contrast) -> Answer:
        """A modality's AUC, or a difference of two. The default falls back where it must."""
        estimate = self.by_one_shot(contrast)
        biased = sum(
            contrast[a] * contrast[b] * self.moments[min(a, b), max(a, b)].biased_covariance
            for a in contrast
            for b in contrast
        )
        method = self.options.method
        if method == "or" or (method == "auto" and estimate.variance <= ZERO_VARIANCE):
            return Answer(self.by_pooling(contrast), "or", estimate.variance, biased)
        return Answer(estimate, "one-shot", estimate.variance, biased)

    def by_one_shot(self, contrast: Contrast) -> Estimate:
        variance = sum(
            contrast[a] * contrast[b] * self._covariance(min(a, b), max(a, b))
            for a in contrast
            for b in contrast
        )
        own = [self.moments[m, m] for m in contrast]
        cross = self.moments[min(contrast), max(contrast)] if len(contrast) > 1 else None
        df = one_shot.degrees_of_freedom(variance, own, cross, self.options.df_rule == "imrmc")
        return Estimate(self._value(contrast), variance, df)

    def by_pooling(self, contrast: Contrast) -> Estimate:
        if any(np.isnan(self._covariance(m, m)) for m in contrast):
            return Estimate(self._value(contrast), np.nan)
        pooled = self._pool(contrast)
        return Estimate(self._value(contrast), pooled.variance, pooled.hillis_df)

    def _pool(self, contrast: Contrast) -> pooling.Pooled:
        used = np.flatnonzero(np.isin(self.study.modality, list(contrast)))
        signed = self._signed_weights(contrast)[used]
        panel = pooling.Panel(
            self.study.reader[used], self.study.modality[used], self.weights.sum(axis=0)[used]
        )
        covariance = self._jackknife[np.ix_(used, used)] * np.outer(signed, signed)
        return pooling.pool(signed * self.placed.auc[used], covariance, panel)

    def _signed_weights(self, contrast: Contrast) -> FloatArray:
        return np.array(list(contrast.values())) @ self.weights[list(contrast)]

    def _value(self, contrast: Contrast) -> float:
        return sum(sign * float(self.weights[m] @ self.placed.auc) for m, sign in contrast.items())

    def _covariance(self, a: int, b: int) -> float:
        if min(self.n_readers[a], self.n_readers[b]) > 1:
            return self.moments[a, b].covariance
        # A lone reader is no sample of readers, so only cases vary.
        rows, columns = self.weights[a] > 0, self.weights[b] > 0
        covariance = self.sums.unbiased_covariance()[np.ix_(rows, columns)]
        return float(self.weights[a, rows] @ covariance @ self.weights[b, columns])

    @cached_property
    def _jackknife(self) -> FloatArray:
        return auc.jackknife_covariance(self.placed)
