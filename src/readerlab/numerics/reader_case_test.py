"""A test of a regression contrast that holds for new readers and new cases.

To first order an estimate is a sum of one contribution from each reading. Summed by reader, the
contributions are the readers' figures; summed by reader and case, they give those figures'
covariance over cases. `pooling` then applies, and the model's own variances are not relied on.
"""

from dataclasses import dataclass

import numpy as np

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.cumulative_link import Evaluation
from readerlab.numerics.inference import Estimate
from readerlab.numerics.pooling import Panel, Pooled, pool


@dataclass(frozen=True)
class Sampling:
    """How the readings were sampled. Readers in different strata saw different conditions."""

    reader: IntArray
    case: IntArray
    reader_stratum: IntArray  # per reader
    n_case_strata: int


@dataclass(frozen=True)
class Scatter:
    pooled: Pooled
    case_df: float
    total: float  # of the contributions: the step from here to the estimate
    model_variance: float
    reader_offsets: FloatArray  # each reader's own figure minus the estimate

    def estimate(self, value: float) -> Estimate:
        return Estimate(value, *self.pooled.guarded(self.case_df))


def scatter(joint: Evaluation, sampling: Sampling, contrast: FloatArray) -> Scatter:
    """`contrast` spans the fixed parameters. Readers' effects follow them; cases' are local."""
    model, n_fixed = joint.model, len(contrast)
    direction = joint.information.solve(np.pad(contrast, (0, model.n_parameters - len(contrast))))
    upper, lower = model.shifts(direction)
    upper_upper, upper_lower, lower_lower = joint.curvature
    on_upper = upper * upper_upper + lower * upper_lower
    on_lower = upper * upper_lower + lower * lower_lower
    is_fixed = np.arange(model.n_parameters) < n_fixed
    fixed_upper, fixed_lower = model.shifts(direction * is_fixed)
    weight = on_upper * fixed_upper + on_lower * fixed_lower  # sums to the model's variance

    # A fitted random effect is part of what its reader or case contributes, so it is put back.
    per_location = -(on_upper + on_lower)
    case_effect = model.local.times(joint.parameters[model.spans[3]])
    reader_effect = model.location(joint.parameters * ~is_fixed) - case_effect
    # A case's part is shared evenly among its readings. Left where it falls, it would offset the
    # readers' own effects, as a generous reader is informative only on the poorer images.
    of_case = np.bincount(sampling.case, per_location * case_effect) / np.bincount(sampling.case)
    contribution = upper * joint.score[0] + lower * joint.score[1] + of_case[sampling.case]
    parts = np.bincount(sampling.reader, contribution + per_location * reader_effect)

    shape = (len(parts), int(sampling.case.max()) + 1)
    cell = sampling.reader * shape[1] + sampling.case
    by_cell, signed_weight = (
        np.bincount(cell, values, shape[0] * shape[1]).reshape(shape)
        for values in (contribution, weight)
    )
    cell_weight = np.abs(signed_weight) + 1e-300
    by_cell -= cell_weight * (by_cell.sum(axis=1) / cell_weight.sum(axis=1))[:, None]
    case_share = cell_weight.sum(axis=0) / cell_weight.sum()
    n_cases = 1 / np.sum(case_share**2)
    case_df = max(n_cases - sampling.n_case_strata, 1.0)
    covariance = by_cell @ by_cell.T * max(n_cases / case_df, 1)

    stratum = sampling.reader_stratum
    reader_weight = np.maximum(np.bincount(sampling.reader, weight), 1e-12 * abs(weight.sum()))
    share = reader_weight / np.bincount(stratum, reader_weight)[stratum]
    offsets = np.where(share > 0.01 / len(share), parts / share - parts.sum(), np.nan)
    return Scatter(
        pool(parts, covariance, Panel(np.arange(len(parts)), stratum, share)),
        case_df,
        float(parts.sum()),
        float(weight.sum()),
        offsets if stratum.max() == 0 else np.full(len(parts), np.nan),
    )
