"""Who reads which case, in each design. Schedules, simulations and power all deal alike."""

from dataclasses import dataclass

import numpy as np

from readerlab.core.kinds import DesignKind
from readerlab.numerics.arrays import BoolArray, IntArray


@dataclass(frozen=True)
class Allocation:
    """Readers and cases are dealt in turn into groups. A case is read by the readers of its own
    group and of the next `span` - 1."""

    n_groups: int = 1
    span: int = 1

    @classmethod
    def of(
        cls, design: DesignKind, n_readers: int, groups: int = 2, readers_per_case: int = 2
    ) -> "Allocation":
        return {
            "crossed": cls(),
            "split-plot": cls(groups),
            "doctor-patient": cls(n_readers),
            "hybrid": cls(n_readers, readers_per_case),
        }[design]

    def reads(self, reader: IntArray | int, case: IntArray) -> BoolArray:
        return np.asarray((reader - case) % self.n_groups < self.span)
