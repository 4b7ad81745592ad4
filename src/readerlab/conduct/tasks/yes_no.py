"""Readers say whether one image holds a known signal."""

import numpy as np
from scipy import special

from readerlab.conduct.tasks.trials.task import TrialTask


class YesNoTrials(TrialTask):
    called, place = "yes/no", 6
    takes = {"staircases"}

    @property
    def values(self) -> list[int]:
        return [0, 1]

    @property
    def what_readers_did(self) -> str:
        return "said whether an image held a known signal"

    def simulated(self, noise: np.ndarray, d_prime: float, target: int) -> int:
        confidence, values = special.ndtr(noise[0] + d_prime * (target - 0.5)), self.values
        return values[min(int(confidence * len(values)), len(values) - 1)]
