"""The tables of an agreement result."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.agreement.inputs import AgreementStudy
from readerlab.analysis.agreement.options import AgreementOptions
from readerlab.analysis.comparing.old_rows import comparisons_table
from readerlab.numerics.agreement.coefficients import Agreement, CrossTable
from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.codes import combined_codes
from readerlab.numerics.inference.intervals import Estimate, critical_value, holm
from readerlab.numerics.inference.pooling import Panel, pool
from readerlab.numerics.roc import one_shot
from readerlab.numerics.roc.figures_of_merit import Proportion
from readerlab.numerics.roc.readings import Readings

ALL = "(all)"
_MANY_REPEATS = 10
_ESTIMATE = ["n", "estimate", "se", "low", "high"]


def _row(table: CrossTable, found: Agreement, options: AgreementOptions) -> tuple[float, ...]:
    limits = found.symmetric_limits if options.symmetric else found.limits
    return table.n, found.estimate.value, found.estimate.se, *limits(options.level)


def _cross_table(
    study: AgreementStudy, first: FloatArray, second: FloatArray, fewest: int = 2
) -> CrossTable | None:
    """Cases are on the last axis."""
    both = np.nonzero(np.isfinite(first + second))
    if len(both[-1]) < fewest:
        return None
    return CrossTable(first[both], second[both], study.cluster[both[-1]])


def between_readers(
    study: AgreementStudy, predictor: int | None, options: AgreementOptions
) -> dict[str, pd.DataFrame]:
    prediction: list[tuple[Any, ...]] = []
    tau: list[tuple[Any, ...]] = []
    kappa: list[tuple[Any, ...]] = []
    for modality, by_reader in zip(study.modalities, study.first, strict=True):
        for pair in combinations(range(len(by_reader)), 2):
            if predictor not in {None, *pair}:
                continue
            if not (table := _cross_table(study, *by_reader[list(pair)])):
                continue
            names = [study.readers[reader] for reader in pair]
            costs = {"none": np.sign(table.gap)}
            if study.is_ordered:
                for side in (side for side in (0, 1) if predictor in {None, pair[side]}):
                    found = _row(table, table.prediction_probability(side), options)
                    prediction.append((modality, names[side], names[1 - side], *found))
                tau.append((modality, *names, *_row(table, table.kendall_tau(), options)))
                costs = {"quadratic": table.gap**2, "linear": table.gap, **costs}
            kappa += [
                (modality, *names, name, *_row(table, table.weighted_kappa(cost), options))
                for name, cost in costs.items()
            ]
    return {
        "prediction": pd.DataFrame(
            prediction, columns=["modality", "predictor", "reference", *_ESTIMATE]
        ),
        "tau": pd.DataFrame(tau, columns=["modality", "reader", "other", *_ESTIMATE]),
        "kappa": pd.DataFrame(
            kappa, columns=["modality", "reader", "other", "weights", *_ESTIMATE]
        ),
    }


def within_readers(study: AgreementStudy, options: AgreementOptions) -> pd.DataFrame:
    """Each reader's first readings against their repeats: over all modalities, as a study has few
    of them, and within each one that has enough."""
    rows = []
    for r, reader in enumerate(study.readers):
        first, second = study.first[:, r], study.second[:, r]
        n_repeats = np.isfinite(second).sum(axis=1)
        parts: dict[str, int | slice] = {study.modalities[0]: 0}
        if len(study.modalities) > 1:
            parts = {ALL: slice(None)}
            parts |= {n: m for m, n in enumerate(study.modalities) if n_repeats[m] >= _MANY_REPEATS}
        for modality, part in parts.items():
            if table := _cross_table(study, first[part], second[part], fewest=1):
                measures = {"same score": _row(table, table.same_score(), options)}
                if study.is_ordered:
                    measures |= {
                        "quadratic kappa": _row(table, table.weighted_kappa(table.gap**2), options),
                        "Kendall's tau": _row(table, table.kendall_tau(), options),
                    }
                else:
                    measures["kappa"] = _row(
                        table, table.weighted_kappa(np.sign(table.gap)), options
                    )
                rows += [(modality, reader, name, *found) for name, found in measures.items()]
    return pd.DataFrame(rows, columns=["modality", "reader", "measure", *_ESTIMATE])


def _mean_difference(differences: FloatArray, cluster: IntArray) -> tuple[float, Estimate]:
    """For readers x cases: the one-shot variance of the mean, and the mean with its test."""
    differences = differences[np.isfinite(differences).any(axis=1)]
    reader, case = np.nonzero(np.isfinite(differences))
    unit, ones = combined_codes([cluster[case]], len(case)), np.ones(len(case))
    shape = len(differences), int(unit.max()) + 1
    means = Proportion(Readings(reader, unit, differences[reader, case], ones > 0, ones, *shape))
    readers, share = np.arange(len(differences)), np.bincount(reader) / len(reader)
    unbiased = means.case_sums.unbiased_covariance[0, 0]
    if len(readers) > 1:
        unbiased = one_shot.moments(means.case_sums, readers, share, share).covariance
    pooled = pool(
        share * means.estimate,
        means.jackknife_covariance * np.outer(share, share),
        Panel.of_one_group(share),
    )
    return unbiased, Estimate(float(share @ means.estimate), *pooled.guarded(max(shape[1] - 1, 1)))


def _mean_square_between_readers(first: FloatArray, second: FloatArray) -> float:
    """Of first[r, c] - second[r', c] over different readers r and r' of one case."""

    def over_other_readers(a: FloatArray, b: FloatArray) -> float:
        return float(np.nansum(a, axis=0) @ np.nansum(b, axis=0) - np.nansum(a * b))

    has_first, has_second = np.isfinite(first) * 1.0, np.isfinite(second) * 1.0
    centre = np.nanmean(first)
    first, second = first - centre, second - centre
    squares = over_other_readers(first**2, has_second) + over_other_readers(has_first, second**2)
    n = over_other_readers(has_first, has_second)
    return (squares - 2 * over_other_readers(first, second)) / n if n else np.nan


def _spreads(
    study: AgreementStudy, pairs: list[tuple[int, int]]
) -> Iterator[tuple[str, int, int, float, float, Estimate]]:
    """Kind, modalities, the variances of one difference and of the mean, and the mean."""
    for m, each in enumerate(study.first):
        yield (
            "between readers",
            m,
            m,
            _mean_square_between_readers(each, each),
            0.0,
            Estimate(0.0, np.nan),
        )
    for a, b in pairs:
        differences = study.first[a] - study.first[b]
        if np.isfinite(differences).any(axis=0).sum() > 1:
            of_mean, mean = _mean_difference(differences, study.cluster)
            # Unbiased, as the mean's own variance is taken off.
            bias_squared = mean.value**2 - of_mean
            yield (
                "within reader",
                a,
                b,
                float(np.nanmean(differences**2)) - bias_squared,
                of_mean,
                mean,
            )
            yield (
                "between readers",
                a,
                b,
                _mean_square_between_readers(study.first[a], study.first[b]) - bias_squared,
                of_mean,
                mean,
            )


def limits(
    study: AgreementStudy, pairs: list[tuple[int, int]], level: float
) -> dict[str, pd.DataFrame]:
    """MRMC limits of agreement, and the mean differences as comparisons."""
    z, rows, compared = critical_value(np.inf, level), [], []
    for kind, a, b, variance, of_mean, mean in _spreads(study, pairs) if study.is_ordered else ():
        names = study.modalities[a], study.modalities[b]
        if kind == "within reader":
            compared.append(
                {
                    "factor": "modality",
                    "level": names[0],
                    "reference": names[1],
                    **mean.summary(level),
                }
            )
        if not np.isnan(variance):
            sd = np.sqrt(max(variance, 0))
            rows.append(
                (kind, *names, mean.value, of_mean, sd, mean.value - z * sd, mean.value + z * sd)
            )
    table = comparisons_table(compared)
    return {
        "comparisons": table.assign(p_adjusted=holm(table["p"].to_numpy())),
        "limits": pd.DataFrame(
            rows,
            columns=["kind", "level", "reference", "mean", "mean_variance", "sd", "low", "high"],
        ),
    }
