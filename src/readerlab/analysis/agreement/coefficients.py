"""How well two readers agree, and each reader with their own repeats."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

import numpy as np

from readerlab.analysis.agreement.inputs import AgreementStudy
from readerlab.analysis.agreement.options import AgreementOptions
from readerlab.numerics.agreement.coefficients import Agreement, CrossTable
from readerlab.numerics.arrays import FloatArray

ALL = "(all)"
_MANY_REPEATS = 10


class Measure(StrEnum):
    QUADRATIC_KAPPA = "quadratic kappa"
    LINEAR_KAPPA = "linear kappa"
    KAPPA = "kappa"
    TAU = "Kendall's tau"
    PREDICTION = "prediction"
    SAME_SCORE = "same score"

    def of(self, table: CrossTable, predictor: int = 0) -> Agreement:
        return {
            Measure.QUADRATIC_KAPPA: lambda: table.weighted_kappa(table.gap**2),
            Measure.LINEAR_KAPPA: lambda: table.weighted_kappa(table.gap),
            Measure.KAPPA: lambda: table.weighted_kappa(np.sign(table.gap)),
            Measure.TAU: table.kendall_tau,
            Measure.PREDICTION: lambda: table.prediction_probability(predictor),
            Measure.SAME_SCORE: table.same_score,
        }[self]()


class Coefficient(NamedTuple):
    modality: str
    reader: str  # who predicts, where that matters
    other: str
    measure: Measure
    n: int
    estimate: float
    se: float
    low: float
    high: float


def between_readers(
    study: AgreementStudy, predictor: int | None, options: AgreementOptions
) -> Iterator[Coefficient]:
    ordered = Measure.TAU, Measure.QUADRATIC_KAPPA, Measure.LINEAR_KAPPA
    readers, study = study.readers, study.with_reader_in_every_modality(predictor)
    pairs = [pair for pair in combinations(range(len(readers)), 2) if predictor in {None, *pair}]
    for modality, by_reader in zip(study.modalities, study.first, strict=True):
        for pair in pairs:
            if not (table := _cross_table(study, *by_reader[list(pair)])):
                continue
            wanted = [(Measure.PREDICTION, s) for s in (0, 1) if predictor in {None, pair[s]}]
            wanted = [*wanted, *((each, 0) for each in ordered)] if study.is_ordered else []
            for measure, side in [*wanted, (Measure.KAPPA, 0)]:
                names = readers[pair[side]], readers[pair[1 - side]]
                numbers = _numbers(measure.of(table, side), options)
                yield Coefficient(modality, *names, measure, table.n, *numbers)


def within_readers(study: AgreementStudy, options: AgreementOptions) -> Iterator[Coefficient]:
    """Each reader's first readings against their repeats: over all modalities, as a study has few
    of them, and within each one that has enough."""
    measures = [Measure.QUADRATIC_KAPPA, Measure.TAU] if study.is_ordered else [Measure.KAPPA]
    for r, reader in enumerate(study.readers):
        first, second = study.first[:, r], study.second[:, r]
        n_repeats = np.isfinite(second).sum(axis=1)
        parts: dict[str, int | slice] = {study.modalities[0]: 0}
        if len(study.modalities) > 1:
            parts = {ALL: slice(None)}
            parts |= {n: m for m, n in enumerate(study.modalities) if n_repeats[m] >= _MANY_REPEATS}
        for modality, part in parts.items():
            if table := _cross_table(study, first[part], second[part], fewest=1):
                for measure in (Measure.SAME_SCORE, *measures):
                    numbers = _numbers(measure.of(table), options)
                    yield Coefficient(modality, reader, reader, measure, table.n, *numbers)


def _numbers(found: Agreement, options: AgreementOptions) -> tuple[float, float, float, float]:
    limits = found.symmetric_limits if options.symmetric else found.limits
    return found.estimate.value, found.estimate.se, *limits(options.level)


def _cross_table(
    study: AgreementStudy, first: FloatArray, second: FloatArray, fewest: int = 2
) -> CrossTable | None:
    """Cases are on the last axis."""
    both = np.nonzero(np.isfinite(first + second))
    if len(both[-1]) < fewest:
        return None
    return CrossTable(first[both], second[both], study.cluster[both[-1]])
