"""A model's coefficients and cut-points in the user's coding, as in the paper's Table 5."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.vgr.fixed import Block, FixedFit
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.likelihood_tests import SIDE_BIAS
from readerlab.analysis.vgr.models import MixedModel
from readerlab.analysis.vgr.terms import Term
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference.intervals import Estimate, chi_squared_p, critical_value
from readerlab.numerics.ordinal.cumulative_link import UNBOUNDED_VARIANCE
from readerlab.numerics.ordinal.newton import profile_limit

# A limit costs several refits, so readers and cases get theirs only in a small study.
_MOST_PROFILED = 40, 2_000  # parameters, readings
_COLUMNS = ["term", "level", "estimate", "se", "low", "high", "statistic", "p"]

Estimator = Callable[[FloatArray], Estimate]
Labelled = tuple[str, str, FloatArray]  # term, level, contrast


def _wald(contrast: FloatArray, estimate: Estimator, level: float) -> dict[str, float]:
    """Worked out for the contrast at unit size, so that a covariate's unit decides nothing."""
    size = np.abs(contrast).max(initial=0) or 1.0
    found = estimate(contrast / size)
    if not found.variance < UNBOUNDED_VARIANCE:
        found = Estimate(np.nan, np.nan)
    row = found.summary(level)
    sized = {name: size * row[name] for name in ("estimate", "se", "low", "high")}
    return {**sized, "statistic": (found.value / found.se) ** 2, "p": row["p"]}


def _term_contrasts(study: GradingStudy) -> Iterator[Labelled]:
    """The study's contrasts for its coefficients in the user's coding."""
    coding, n_cuts = study.options.coding, study.n_cut_parameters
    contrasts = np.pad(study.conditions.recoded(coding)[0], ((0, 0), (n_cuts, 0)))
    labels = [
        (term.name, level) for term in study.conditions.terms for level in term.levels(coding)
    ]
    for (term, level), contrast in zip(labels, contrasts, strict=True):
        yield term, level, contrast
    if study.has_side_bias:
        yield SIDE_BIAS, "right", np.eye(contrasts.shape[1])[0]
    for variable in study.specification.nominal:
        for index, level in enumerate(variable.levels):
            at_level = -study.cuts_at(variable, index)
            for cut, row in zip(study.grades.cut_names, at_level, strict=True):
                if index != variable.reference:
                    yield (
                        f"{variable.name} at {cut}",
                        level,
                        np.pad(row, (0, contrasts.shape[1] - n_cuts)),
                    )


def _cut_contrasts(study: GradingStudy) -> FloatArray:
    """Cut-points x the study's parameters, for the user's coding, with no side bias in them."""
    basis = study.cuts.basis[0].copy()
    basis[:, study.n_shared_cut_parameters :] = 0
    if study.has_side_bias:
        basis[:, 0] = 0
    intercept = study.conditions.recoded(study.options.coding)[1] * study.conditions.has_intercept
    return np.c_[basis, -np.tile(intercept, (len(basis), 1))]


def paper_coefficients(paper: FixedFit, profile: bool = True) -> pd.DataFrame:
    study, fit = paper.study, paper.fit
    level = study.options.level
    z = critical_value(np.inf, level)
    is_small = paper.n_parameters <= _MOST_PROFILED[0] and len(study.ratings) <= _MOST_PROFILED[1]
    labelled = [
        (term, name, paper.place(contrast)) for term, name, contrast in _term_contrasts(study)
    ]
    labelled += _scale_contrasts(paper)
    blocks = sorted(paper.structure.blocks, key=lambda block: block.role)
    if is_small:
        labelled += [each for block in blocks for each in _block_contrasts(paper, block)]
    rows: list[dict[str, Any]] = []
    for term, name, contrast in labelled:
        row = {"term": term, "level": name, **_wald(contrast, fit.estimate, level)}
        if profile and np.abs(contrast).max() > 0:
            size = np.abs(contrast).max()
            row["profile_low"], row["profile_high"] = (
                size * profile_limit(fit, contrast / size, drop) for drop in (-z, z)
            )
        rows.append(row)
    table = pd.DataFrame(rows, columns=_COLUMNS + ["profile_low", "profile_high"] * profile)
    if is_small:
        return table
    return pd.concat([table, *(_block_rows(paper, block) for block in blocks)], ignore_index=True)


def _scale_contrasts(paper: FixedFit) -> Iterator[Labelled]:
    variables = paper.study.specification.scale
    labels = [
        (f"log scale of {v.name}", name)
        for v in variables
        for name in Term(((v, 1),)).levels("fitted")
    ]
    for index, (term, name) in enumerate(labels, paper.fit.model.spans.scale.start):
        yield term, name, np.eye(1, paper.n_parameters, index)[0]


def _reported_levels(paper: FixedFit, block: Block) -> tuple[np.ndarray, FloatArray]:
    """The levels that get a row, and the contrast that their effects are measured from."""
    if paper.study.options.coding == "sum":
        return np.arange(len(block.levels) - 1), paper.block_mean(block)
    return np.flatnonzero(paper.places[block.role] >= 0), np.zeros(paper.n_parameters)


def _block_contrasts(paper: FixedFit, block: Block) -> Iterator[Labelled]:
    levels, origin = _reported_levels(paper, block)
    for level in levels:
        own = np.arange(paper.n_parameters) == paper.places[block.role][level]
        yield block.name, block.levels[level], own - origin


def _block_rows(paper: FixedFit, block: Block) -> pd.DataFrame:
    """What `_block_contrasts` gives, without a vector for each of thousands of cases."""
    fit, (levels, origin) = paper.fit, _reported_levels(paper, block)
    places = paper.places[block.role][levels]
    with_origin = fit.information.solve(origin)
    variance = (
        np.r_[fit.information.variances() - 2 * with_origin, 0][places] + origin @ with_origin
    )
    is_finite = (variance > 0) & (variance < UNBOUNDED_VARIANCE)
    estimate = np.where(
        is_finite, np.r_[fit.parameters, 0][places] - origin @ fit.parameters, np.nan
    )
    se = np.sqrt(np.where(is_finite, variance, np.nan))
    margin, statistic = critical_value(np.inf, paper.study.options.level) * se, (estimate / se) ** 2
    names = [block.levels[level] for level in levels]
    p = [chi_squared_p(each, 1) for each in statistic]
    columns = (block.name, names, estimate, se, estimate - margin, estimate + margin, statistic, p)
    return pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True)))


def paper_cutpoints(paper: FixedFit) -> pd.DataFrame:
    study = paper.study
    origin = sum(_reported_levels(paper, block)[1] for block in paper.structure.blocks)
    contrasts = [paper.place(contrast) - origin for contrast in _cut_contrasts(study)]
    return _cutpoints(study, contrasts, paper.fit.estimate)


def _cutpoints(
    study: GradingStudy, contrasts: Iterable[FloatArray], estimate: Estimator
) -> pd.DataFrame:
    rows = [
        {"cutpoint": name, **_wald(contrast, estimate, study.options.level)}
        for name, contrast in zip(study.grades.cut_names, contrasts, strict=True)
    ]
    return pd.DataFrame(rows)


def mixed_parameters(model: MixedModel) -> dict[str, pd.DataFrame]:
    study = model.study

    def estimate(contrast: FloatArray) -> Estimate:
        return (
            Estimate(np.nan, np.nan) if model.is_unbounded(contrast) else model.estimate(contrast)
        )

    coefficients = [
        {"term": term, "level": name, **_wald(contrast, estimate, study.options.level)}
        for term, name, contrast in _term_contrasts(study)
    ]
    return {
        "cutpoints": _cutpoints(study, _cut_contrasts(study), estimate),
        "coefficients": pd.DataFrame(coefficients, columns=_COLUMNS),
    }
