"""The tables of an agreement result, from scores as modalities x readers x cases."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparisons import comparisons_table
from readerlab.numerics import agreement, one_shot
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.figures_of_merit import Proportion
from readerlab.numerics.inference import Estimate, critical_value, holm
from readerlab.numerics.pooling import Panel, pool
from readerlab.numerics.readings import Readings

_ESTIMATE = ["n", "estimate", "se", "low", "high"]


@dataclass(frozen=True)
class Scores:
    first: FloatArray  # NaN where there is no reading
    second: FloatArray  # each reading's first repeat
    modalities: list[str]
    readers: list[str]
    level: float

    def row(self, n: int, found: Estimate, least: float = -1) -> tuple[float, ...]:
        summary = found.summary(self.level)
        return n, found.value, found.se, *np.clip([summary["low"], summary["high"]], least, 1)


def _kappas(table: FloatArray, rows: FloatArray, columns: FloatArray) -> dict[str, Estimate]:
    gap = np.abs(rows[:, None] - columns)
    costs = {"quadratic": gap**2, "linear": gap, "none": 1.0 * (gap > 0)}
    return {name: agreement.weighted_kappa(table, cost) for name, cost in costs.items()}


def between_readers(scores: Scores, predictor: int | None) -> dict[str, pd.DataFrame]:
    prediction: list[tuple[Any, ...]] = []
    tau: list[tuple[Any, ...]] = []
    kappa: list[tuple[Any, ...]] = []
    for modality, by_reader in zip(scores.modalities, scores.first, strict=True):
        for a, b in combinations(range(len(by_reader)), 2):
            both = np.isfinite(by_reader[a] + by_reader[b])
            if (n := int(both.sum())) < 2 or predictor not in {None, a, b}:
                continue
            table, rows, columns = agreement.cross_table(by_reader[a, both], by_reader[b, both])
            net, names = agreement.concordance(table), (scores.readers[a], scores.readers[b])
            for reader, order in ((a, 1), (b, -1)):
                if predictor in {None, reader}:
                    found = agreement.prediction_probability(
                        *(each if order > 0 else each.T for each in (table, net))
                    )
                    prediction.append((modality, *names[::order], *scores.row(n, found, 0)))
            tau.append((modality, *names, *scores.row(n, agreement.kendall_tau(table, net))))
            kappa += [
                (modality, *names, name, *scores.row(n, found))
                for name, found in _kappas(table, rows, columns).items()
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


def within_readers(scores: Scores) -> pd.DataFrame:
    """Each reader's first reading against the repeat, within each modality."""
    rows = []
    for m, r in np.argwhere(np.isfinite(scores.second).sum(axis=2) > 1):
        both = np.isfinite(scores.second[m, r])
        first, second = scores.first[m, r, both], scores.second[m, r, both]
        table, *values = agreement.cross_table(first, second)
        same = float(np.mean(first == second))
        measures = {
            "same score": Estimate(same, same * (1 - same) / (len(first) - 1)),
            "quadratic kappa": _kappas(table, *values)["quadratic"],
            "Kendall's tau": agreement.kendall_tau(table, agreement.concordance(table)),
        }
        labels = scores.modalities[m], scores.readers[r]
        rows += [
            (*labels, name, *scores.row(len(first), found, -1 * (name != "same score")))
            for name, found in measures.items()
        ]
    return pd.DataFrame(rows, columns=["modality", "reader", "measure", *_ESTIMATE])


def _mean_difference(differences: FloatArray) -> tuple[float, Estimate]:
    """For readers x cases: the one-shot variance of the mean, and the mean with its test."""
    differences = differences[np.isfinite(differences).any(axis=1)]
    differences = differences[:, np.isfinite(differences).any(axis=0)]
    reader, case = np.nonzero(np.isfinite(differences))
    ones = np.ones(len(case))
    means = Proportion(
        Readings(reader, case, differences[reader, case], ones > 0, ones, *differences.shape)
    )
    readers, share = np.arange(len(differences)), np.bincount(reader) / len(reader)
    unbiased = means.case_sums.unbiased_covariance[0, 0]
    if len(readers) > 1:
        unbiased = one_shot.moments(means.case_sums, readers, share, share).covariance
    pooled = pool(
        share * means.estimate,
        means.jackknife_covariance * np.outer(share, share),
        Panel(readers, 0 * readers, share),
    )
    return unbiased, Estimate(
        float(share @ means.estimate), *pooled.guarded(max(differences.shape[1] - 1, 1))
    )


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
    scores: Scores, pairs: list[tuple[int, int]]
) -> Iterator[tuple[str, int, int, float, float, Estimate]]:
    """Kind, modalities, the variances of one difference and of the mean, and the mean."""
    for m, each in enumerate(scores.first):
        yield (
            "between readers",
            m,
            m,
            _mean_square_between_readers(each, each),
            0.0,
            Estimate(0.0, np.nan),
        )
    for a, b in pairs:
        differences = scores.first[a] - scores.first[b]
        if np.isfinite(differences).any(axis=0).sum() > 1:
            of_mean, mean = _mean_difference(differences)
            bias_squared = (
                mean.value**2 - of_mean
            )  # unbiased, as the mean's own variance is taken off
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
                _mean_square_between_readers(scores.first[a], scores.first[b]) - bias_squared,
                of_mean,
                mean,
            )


def limits(scores: Scores, pairs: list[tuple[int, int]]) -> dict[str, pd.DataFrame]:
    """MRMC limits of agreement, and the mean differences as comparisons."""
    z, rows, compared = critical_value(np.inf, scores.level), [], []
    for kind, a, b, variance, of_mean, mean in _spreads(scores, pairs):
        names = scores.modalities[a], scores.modalities[b]
        if kind == "within reader":
            compared.append(
                {
                    "factor": "modality",
                    "level": names[0],
                    "reference": names[1],
                    **mean.summary(scores.level),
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
