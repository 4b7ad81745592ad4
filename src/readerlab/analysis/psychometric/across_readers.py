"""Mean thresholds of the human readers, and the differences between modalities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from readerlab.analysis.comparing.comparisons import choose_references, level_pairs
from readerlab.analysis.comparing.old_rows import comparisons_table
from readerlab.analysis.psychometric.inputs import Study
from readerlab.analysis.psychometric.performance import Performance
from readerlab.analysis.psychometric.plan import Plan
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference.intervals import Estimate, critical_value, holm
from readerlab.numerics.inference.pooling import FEW_READERS, Panel, pool

Group = Sequence[Performance]
_ROUNDING = 1e-3  # of a standard error; errors that cancel within each case leave less than this


def across_readers(study: Study, found: Group, plan: Plan) -> dict[str, pd.DataFrame]:
    names = study.modalities
    base = choose_references(plan.options.reference, {"modality": names})["modality"]
    humans = [each for each in found if each.series.reader not in study.models]
    means, differences = [], []
    for pc in plan.at:
        usable = [each for each in humans if each.thresholds[pc].is_bounded]
        groups = [[each for each in usable if each.series.modality == name] for name in names]
        for name, group in zip(names, groups, strict=True):
            row = _contrast(study, [group], pc, plan)
            ends = {end: plan.to_level(row[end]) for end in ("estimate", "low", "high")}
            means.append({"modality": name, "pc": pc, "n_readers": len(group), **ends})
        family = [
            {"factor": "modality", "level": names[one], "reference": names[other], "pc": pc}
            | _difference(study, groups[one], groups[other], pc, plan)
            for one, other in level_pairs(len(names), base)
        ]
        adjusted = holm(np.array([row["p"] for row in family]))
        differences += [row | {"p_adjusted": p} for row, p in zip(family, adjusted, strict=True)]
    ratios = ["ratio", "ratio_low", "ratio_high"] if plan.is_log else []
    return {
        "modalities": pd.DataFrame(means),
        "comparisons": comparisons_table(differences, ["pc", "n_readers", "paired", *ratios]),
    }


def _difference(study: Study, one: Group, other: Group, pc: float, plan: Plan) -> dict[str, Any]:
    """Within readers if two or more read both, so that no reader's own skill enters it."""
    first, second = ({each.series.reader for each in group} for group in (one, other))
    both = first & second
    is_paired = len(both) > 1 or (bool(both) and min(len(first), len(second)) == 1)
    readers = both if is_paired else first | second
    groups = [[each for each in group if each.series.reader in readers] for group in (one, other)]
    row = _contrast(study, groups, pc, plan)
    ratios = {"ratio": "estimate", "ratio_low": "low", "ratio_high": "high"}
    return (
        row
        | {name: plan.to_level(row[end]) for name, end in ratios.items()}
        | {"n_readers": len(readers), "paired": is_paired}
    )


def _contrast(study: Study, groups: Sequence[Group], pc: float, plan: Plan) -> dict[str, Any]:
    """The first group's mean threshold, less the second's if there is one."""
    level = plan.options.level
    if not all(groups):
        return Estimate(np.nan, np.nan).summary(level)
    members = [each for group in groups for each in group]
    thresholds = [each.thresholds[pc] for each in members]
    if len(members) == 1:
        return {end: getattr(thresholds[0], end) for end in ("estimate", "low", "high")}
    group = np.repeat(np.arange(len(groups)), [len(each) for each in groups])
    share = 1 / np.bincount(group)[group]
    weight = share * (1 - 2 * group)
    # The limits are sound where the information matrix is not, so they give the standard errors.
    se = np.array([each.high - each.low for each in thresholds]) / (
        2 * critical_value(np.inf, level)
    )
    unit = se.mean()  # levels may be so small that their variance would pass for rounding error
    parts = weight * np.array([each.estimate for each in thresholds]) / unit
    correlation = _correlation(study, members, pc, se)
    readers = pd.factorize(np.array([each.series.reader for each in members]))[0]
    pooled = pool(
        parts,
        correlation * np.outer(weight * se, weight * se) / unit**2,
        Panel(readers, group, share),
    )
    spread = pooled.variance, pooled.hillis_df
    has_cases = any(each.series.has_cases for each in members)
    if readers.max() < FEW_READERS and pooled.reader_df and has_cases:
        spread = pooled.guarded(len(study.ratings.role("case").categories) - 1)
    row = Estimate(float(parts.sum()), *spread).summary(level)
    return row | {name: unit * row[name] for name in ("estimate", "se", "low", "high")}


def _correlation(study: Study, members: Group, pc: float, se: FloatArray) -> FloatArray:
    """Between thresholds, from the images that they share."""
    case = study.ratings.role("case").codes
    cases = [case[each.series.rows] for each in members]
    owner = np.repeat(np.arange(len(members)), [len(each) for each in cases])
    errors = np.concatenate([each.thresholds[pc].errors for each in members])
    by_case = sparse.coo_array((errors, (owner, np.concatenate(cases)))).tocsr()
    covariance = (by_case @ by_case.T).toarray()
    spread = np.sqrt(np.diag(covariance))
    is_known = (spread > _ROUNDING * se) & [each.series.has_cases for each in members]
    spread[~is_known] = np.inf
    correlation = covariance / np.outer(spread, spread)
    np.fill_diagonal(correlation, 1)
    return correlation
