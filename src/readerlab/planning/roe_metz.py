"""Simulated ROC studies from the model of Roe and Metz (1997), in any design."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special


@dataclass(frozen=True)
class RoeMetz:
    """Variances of the latent score. The four that involve cases sum to 1."""

    reader: float = 0.03
    modality_reader: float = 0.03
    case: float = 0.3
    modality_case: float = 0.3
    reader_case: float = 0.2
    residual: float = 0.2


def simulate_roc(
    rng: np.random.Generator,
    aucs: Sequence[float],
    n_readers: int,
    n_absent: int,
    n_present: int,
    *,
    variances: RoeMetz | None = None,
    n_blocks: int = 1,
    missing: float = 0.0,
    cases: Literal["paired", "unpaired"] = "paired",
) -> pd.DataFrame:
    """`aucs` are the modalities' true means over readers.

    Readers and cases are dealt into `n_blocks` blocks: 1 is crossed, `n_readers` is
    doctor-patient, and anything between is split-plot.
    """
    v = variances or RoeMetz()
    n_modalities, n_cases = len(aucs), n_absent + n_present
    m, r, c = np.indices((n_modalities, n_readers, n_cases)).reshape(3, -1)
    read = (r % n_blocks == c % n_blocks) & (rng.random(len(r)) >= missing)
    m, r, c = m[read], r[read], c[read]
    truth = (c >= n_absent).astype(int)
    if cases == "unpaired":
        c = c + m * n_cases
    total = v.reader + v.modality_reader + v.case + v.modality_case + v.reader_case + v.residual
    separation = np.sqrt(2 * total) * special.ndtri(np.array(aucs))

    def effect(variance: float, *indices: np.ndarray) -> np.ndarray:
        return rng.normal(0, np.sqrt(variance), [index.max() + 1 for index in indices])[indices]

    score = (
        separation[m] * truth
        + effect(v.reader, r, truth)
        + effect(v.modality_reader, m, r, truth)
        + effect(v.case, c)
        + effect(v.modality_case, m, c)
        + effect(v.reader_case, r, c)
        + rng.normal(0, np.sqrt(v.residual), len(r))
    )
    return pd.DataFrame(
        {"reader": r + 1, "case": c + 1, "modality": m + 1, "truth": truth, "score": score}
    )
