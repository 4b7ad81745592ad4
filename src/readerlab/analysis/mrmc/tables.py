"""The tables of an MRMC result."""

import numpy as np
import pandas as pd

from readerlab.analysis.comparisons import choose_references, comparisons_table, level_pairs
from readerlab.analysis.mrmc.estimation import Answer, AucEstimator
from readerlab.numerics.inference import ZERO_VARIANCE, holm
from readerlab.numerics.one_shot import COMPONENTS

_VARIANCES = ["variance", "method", "one_shot_variance", "biased_variance"]


def mrmc_tables(estimator: AucEstimator) -> dict[str, pd.DataFrame]:
    return {
        "comparisons": _comparisons(estimator),
        "modalities": _modalities(estimator),
        "readers": _readers(estimator),
        **_moments_and_components(estimator),
    }


def _row(answer: Answer, level: float, bounds: tuple[float, float]) -> dict[str, object]:
    row = answer.estimate.summary(level)
    return {
        **row,
        **{end: float(np.clip(row[end], *bounds)) for end in ("low", "high")},
        "variance": answer.estimate.variance,
        "method": answer.method,
        "one_shot_variance": answer.one_shot_variance,
        "biased_variance": answer.biased_variance,
    }


def _comparisons(estimator: AucEstimator) -> pd.DataFrame:
    names, options = estimator.study.modalities, estimator.options
    reference = choose_references(options.reference, {"modality": names})["modality"]
    rows = [
        {
            "factor": "modality",
            "level": names[level],
            "reference": names[base],
            **_row(estimator.answer({level: 1, base: -1}), options.level, (-1, 1)),
        }
        for level, base in level_pairs(len(names), reference)
    ]
    table = comparisons_table(rows, _VARIANCES)
    return table.assign(p_adjusted=holm(table["p"].to_numpy()))


def _modalities(estimator: AucEstimator) -> pd.DataFrame:
    rows = [
        {
            "modality": name,
            **_row(estimator.answer({index: 1}), estimator.options.level, (0, 1)),
            "n_readers": int(estimator.n_readers[index]),
        }
        for index, name in enumerate(estimator.study.modalities)
    ]
    return pd.DataFrame(rows).drop(columns="p")


def _readers(estimator: AucEstimator) -> pd.DataFrame:
    placed = estimator.placed
    variance = np.diag(estimator.sums.unbiased_covariance())
    return estimator.study.series_labels().assign(
        estimate=placed.auc,
        se=np.sqrt(np.where(variance > ZERO_VARIANCE, variance, np.nan)),
        variance=variance,
        n_non_diseased=placed.n_absent.astype(int),
        n_diseased=placed.n_present.astype(int),
    )


def _moments_and_components(estimator: AucEstimator) -> dict[str, pd.DataFrame]:
    names = estimator.study.modalities
    moments: list[tuple[object, ...]] = []
    components: list[tuple[object, ...]] = []
    for (a, b), found in estimator.moments.items():
        pair = names[a], names[b]
        columns = zip(found.unbiased, found.biased, found.coefficients, strict=True)
        moments += [(*pair, f"M{index + 1}", *row) for index, row in enumerate(columns)]
        parts = zip(COMPONENTS, found.components(), found.component_coefficients, strict=True)
        components += [(*pair, *row) for row in parts]
    return {
        "components": pd.DataFrame(
            components, columns=["modality", "other", "component", "estimate", "coefficient"]
        ),
        "moments": pd.DataFrame(
            moments, columns=["modality", "other", "moment", "estimate", "biased", "coefficient"]
        ),
    }
