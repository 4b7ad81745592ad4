"""The default's limits, which allow for the bounds of a figure."""

from collections.abc import Sequence

import numpy as np

from readerlab.analysis.detection.averages import Averages, Contrast
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.numerics.inference.intervals import ZERO_VARIANCE, Estimate
from readerlab.numerics.inference.score_limits import (
    PROPORTION,
    BoundedDifference,
    BoundedFigure,
    ExactProportion,
    Share,
    case_df,
    case_step,
)

_ALIKE = 0.25  # numbers of readers or cases that differ by a smaller share


def is_default(options: MrmcOptions) -> bool:
    """Whoever names a method, or a part of one, gets it as it was published."""
    is_named = options.method not in {"auto", "all"} or options.covariance
    is_plain = options.df_rule != "exact" or options.symmetric or options.fixed == "cases"
    return not (is_named or is_plain)


def with_score_limits(
    found: Estimate,
    contrast: Contrast,
    alone: Sequence[Estimate],
    averages: Averages,
    readers_are_fixed: bool,
) -> Estimate:
    """`alone` holds each modality of the contrast by itself, the positive one first."""
    metric, readings = averages.study.metric, averages.study.readings
    weights, n_readers = averages.case_weights[list(contrast)], averages.n_readers[list(contrast)]
    shares = [
        Share(
            min(max(each.value / metric.largest, 0.0), 1.0),
            max(each.variance, 0.0) / metric.largest**2,
            float(weight),
            metric.kind,
            np.inf if readers_are_fixed or n == 1 else float(n),
        )
        for each, weight, n in zip(alone, weights.max(axis=1), n_readers, strict=True)
    ]
    has_variance, is_lone = found.variance > ZERO_VARIANCE, n_readers.max() == 1
    # Calls can agree throughout by chance. Scores that do were copied, or say nothing.
    can_be_flat = metric.kind is PROPORTION or all(share.is_at_bound for share in shares)
    if np.isnan(found.variance) or not (has_variance or can_be_flat):
        return found
    df = found.df
    if readers_are_fixed or is_lone:
        df = min(df if has_variance else np.inf, case_df(weights.max(axis=0)))
    elif not has_variance:
        df = float(n_readers.max() - 1)
    plain = found.value, found.variance, df
    if len(shares) == 2:
        sizes = np.column_stack([n_readers, weights])
        return BoundedDifference(
            *plain,
            largest=metric.largest,
            first=shares[0],
            second=shares[1],
            are_alike=bool((sizes.min(axis=0) >= (1 - _ALIKE) * sizes.max(axis=0)).all()),
            step=case_step(
                float(weights.max()) / readings.unlike_items_per_case,
                metric.kind,
                float(averages.readers_per_case[list(contrast)].min()),
            ),
        )
    if is_lone and metric.kind is PROPORTION and not readings.has_clusters:
        return ExactProportion(*plain, n=round(1 / shares[0].case_weight))
    if not has_variance and not shares[0].is_at_bound:
        return found
    return BoundedFigure(*plain, largest=metric.largest, share=shares[0])
