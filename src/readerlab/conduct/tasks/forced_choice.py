"""Readers choose which of several images holds a known signal. Images are numbered from 1."""

import numpy as np

from readerlab.conduct.tasks.trials.task import TrialTask


class ForcedChoice(TrialTask):
    called, place = "afc", 5
    takes = {"design.alternatives", "staircases"}

    @property
    def n_images(self) -> int:
        return self.protocol.design.alternatives

    @property
    def values(self) -> list[int]:
        return list(range(1, self.n_images + 1))

    @property
    def what_readers_did(self) -> str:
        return f"chose which of {self.n_images} images, shown together, held a known signal"

    def right_answer(self, target: int) -> int:
        return target + 1

    def simulated(self, noise: np.ndarray, d_prime: float, target: int) -> int:
        noise[target] += d_prime
        return int(noise.argmax()) + 1
