"""The default for an AUC or a proportion: one-shot, but for where it is known to fail."""

from functools import cached_property
from typing import Self

from readerlab.analysis.detection.averages import Contrast
from readerlab.analysis.mrmc.methods import ObuchowskiRockette, OneShot
from readerlab.numerics.inference.intervals import ZERO_VARIANCE
from readerlab.numerics.inference.pooling import FEW_READERS

LARGEST_DISAGREEMENT = 2.0


def is_cancelled(variance: float, scatter: float) -> bool:
    """Whether a negative estimate for the cases took away most of the readers' own scatter."""
    return variance < scatter / LARGEST_DISAGREEMENT


class SafeguardedOneShot(OneShot):
    @cached_property
    def fallback(self) -> ObuchowskiRockette:
        covariance = self.averages.figure.jackknife_covariance
        return ObuchowskiRockette(
            self.averages, self.figures, covariance, pools=False, is_default=self.is_default
        )

    def for_these_readers(self) -> Self:
        fixed = super().for_these_readers()
        fixed.fallback = self.fallback.for_these_readers()
        return fixed

    def spread(self, contrast: Contrast) -> tuple[float, float]:
        falls_back = self._is_unreliable(contrast)
        variance, df = self.fallback.spread(contrast) if falls_back else super().spread(contrast)
        if not self.has_few_readers(contrast):
            return variance, df
        floored, fewer = self.fallback.pooled(contrast).guarded(self.study.readings.n_cases - 1)
        return floored if falls_back else variance, min(fewer, df)

    def name_for(self, contrast: Contrast) -> str:
        falls_back = self.averages.has_two_cases(contrast) and self._is_unreliable(contrast)
        return self.fallback.name if falls_back else self.name

    def has_few_readers(self, contrast: Contrast) -> bool:
        """Either method's own degrees of freedom then find too many differences."""
        n_readers = self.averages.n_readers[list(contrast)].max()
        is_own_rule = self.options.df_rule == "exact" and not self.options.fixed
        return bool(is_own_rule and 1 < n_readers <= FEW_READERS)

    def _is_unreliable(self, contrast: Contrast) -> bool:
        """Though unbiased, the estimate can be far too low, or in an uneven design too high."""
        variance = self.variance(contrast)
        if not variance > ZERO_VARIANCE:
            return True
        if self.averages.is_even(contrast):
            return not self.options.fixed and is_cancelled(variance, self._least_scatter(contrast))
        steadier = self.fallback.spread(contrast)[0]
        return not steadier / LARGEST_DISAGREEMENT < variance < steadier * LARGEST_DISAGREEMENT

    def _least_scatter(self, contrast: Contrast) -> float:
        pooled = self.fallback.pooled(contrast)
        return pooled.guarded_scatter if self.has_few_readers(contrast) else pooled.between_readers
