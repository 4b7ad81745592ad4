"""Two simulated readers, and how often intervals hold their true agreement."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from readerlab.analysis.agreement.coefficients import Measure
from readerlab.numerics.agreement.coefficients import CrossTable

MEASURES = {
    "Quadratic kappa": Measure.QUADRATIC_KAPPA.of,
    "Linear kappa": Measure.LINEAR_KAPPA.of,
    "Kappa": Measure.KAPPA.of,
    "Tau": Measure.TAU.of,
    "Prediction": Measure.PREDICTION.of,
    "Same score": Measure.SAME_SCORE.of,
}


@dataclass(frozen=True)
class Readers:
    """Half of the variance of what both see, and of each one's errors, belongs to the patient."""

    correlation: float
    cuts: tuple

    def measures(self, rng, n_patients, n_each):
        patient = np.repeat(np.arange(n_patients), n_each)
        shared, *own = rng.normal(size=(3, n_patients))[:, patient] + rng.normal(
            size=(3, len(patient))
        )
        seen = np.sqrt(self.correlation / 2) * shared + np.sqrt(
            (1 - self.correlation) / 2
        ) * np.array(own)
        table = CrossTable(*np.searchsorted(self.cuts, seen) * 1.0, patient)
        return [measure(table) for measure in MEASURES.values()]

    @cached_property
    def truth(self):
        found = self.measures(np.random.default_rng(0), 400_000, 1)
        return np.array([each.estimate.value for each in found])

    def coverage(self, rng, n_patients, n_each, n_studies):
        """Of the default intervals and the symmetric ones, by measure, where there is one."""
        studies = [self.measures(rng, n_patients, n_each) for _ in range(n_studies)]
        low, high = np.transpose(
            [[(m.limits(0.95), m.symmetric_limits(0.95)) for m in each] for each in studies]
        )
        truth = self.truth[:, None]
        return ((low <= truth) & (truth <= high)).sum(axis=2) / np.isfinite(low).sum(axis=2)
