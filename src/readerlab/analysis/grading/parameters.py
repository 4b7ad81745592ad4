"""A model's own tables, as in the paper's Table 5: coefficients, cut-points, tests and fit."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.grading.fixed import Block, FixedFit
from readerlab.analysis.grading.models import MixedModel
from readerlab.analysis.grading.study import GradingStudy
from readerlab.analysis.grading.terms import Term
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.cumulative_link import UNBOUNDED_VARIANCE, Cuts
from readerlab.numerics.inference import Estimate, chi_squared_p, critical_value
from readerlab.numerics.newton import profile_limit
from readerlab.numerics.rows import Rows

# A limit costs several refits, so readers and cases get theirs only in a small study.
_MOST_PROFILED = 40, 2_000  # parameters, readings
_COLUMNS = ["term", "level", "estimate", "se", "low", "high", "statistic", "p"]
SIDE_BIAS = "side bias"

Estimator = Callable[[FloatArray], Estimate]
Labelled = tuple[str, str, FloatArray]  # term, level, contrast


def _wald(contrast: FloatArray, estimate: Estimator, level: float) -> dict[str, float]:
    """Worked out for the contrast at unit size, so that a covariate's unit decides nothing."""
    size = np.abs(contrast).max() or 1.0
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
    for index, (term, name) in enumerate(labels, paper.fit.model.spans[1].start):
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


def _tests(rows: list[tuple[str, float, int]]) -> pd.DataFrame:
    tested = [
        (name, max(2 * gain, 0.0), df, chi_squared_p(2 * gain, df)) for name, gain, df in rows if df
    ]
    return pd.DataFrame(tested, columns=["term", "statistic", "df", "p"])


def _term_tests(
    study: GradingStudy, loglik_without: Callable[[list[int]], float]
) -> list[tuple[str, float, int]]:
    """A term is tested without the terms that contain it, so that coding does not matter."""
    terms, rows = study.conditions.terms, []
    for index, term in enumerate(terms):
        above = [i for i, other in enumerate(terms) if other.contains(term) and i != index]
        gain = loglik_without(above) - loglik_without([*above, index])
        rows.append((term.name, gain, int((study.conditions.owner == index).sum())))
    return rows


def paper_tests(paper: FixedFit) -> pd.DataFrame:
    """Likelihood-ratio tests of each effect."""
    study, structure = paper.study, paper.structure
    rows = _term_tests(study, lambda terms: (paper.without(terms) if terms else paper).fit.loglik)
    simpler = {
        block.name: paper.refit(blocks=tuple(b for b in structure.blocks if b is not block))
        for block in sorted(structure.blocks, key=lambda block: block.role)
    }
    if study.has_side_bias and study.n_cut_parameters + structure.columns.shape[1] > 1:
        simpler[SIDE_BIAS] = paper.refit(cuts=Cuts(study.cuts.basis[:, :, 1:], study.cuts.group))
    if study.specification.scale:
        simpler["scale effects"] = paper.refit(log_scale=Rows.empty(len(study.ratings)))
    rows += [
        (name, paper.fit.loglik - fit.fit.loglik, paper.n_parameters - fit.n_parameters)
        for name, fit in simpler.items()
    ]
    return _tests(rows)


def paper_fit(paper: FixedFit) -> pd.DataFrame:
    """The whole-model test against cut-points alone, and pseudo-R2s. McFadden's is JMP's R2(U)."""
    study, fit = paper.study, paper.fit
    n, counts = len(study.ratings), np.bincount(study.grades.code)
    null = float(counts[counts > 0] @ np.log(counts[counts > 0] / n))
    df = paper.n_parameters - (len(study.grades) - 1)
    if study.cut_form != "flexible":
        shared = Cuts(
            study.cuts.basis[:1, :, : study.n_shared_cut_parameters], 0 * study.cuts.group
        )
        bare = paper.refit(
            cuts=shared, columns=paper.structure.columns[:, :0], blocks=(), log_scale=Rows.empty(n)
        )
        null, df = bare.fit.loglik, paper.n_parameters - bare.n_parameters
    statistic = max(2 * (fit.loglik - null), 0.0)
    cox_snell = -np.expm1(-statistic / n)
    is_bounded = (
        fit.information.variances().max() < UNBOUNDED_VARIANCE and not study.specification.scale
    )
    explained = fit.model.location(fit.parameters).var() if is_bounded else np.nan
    row = {
        **_likelihood_summary(n, paper.n_parameters, fit.loglik, fit.converged),
        "null_loglik": null,
        "statistic": statistic,
        "df": df,
        "p": chi_squared_p(statistic, df),
        "mcfadden": 1 - fit.loglik / null,
        "cox_snell": cox_snell,
        "nagelkerke": cox_snell / -np.expm1(2 * null / n),
        "mckelvey_zavoina": explained / (explained + study.link.variance),
    }
    return pd.DataFrame([row])


def _likelihood_summary(
    n: int, n_parameters: int, loglik: float, converged: bool
) -> dict[str, Any]:
    return {
        "n": n,
        "n_parameters": n_parameters,
        "loglik": loglik,
        "aic": 2 * (n_parameters - loglik),
        "converged": converged,
    }


def paper_tables(paper: FixedFit) -> dict[str, pd.DataFrame]:
    return {
        "fit": paper_fit(paper),
        "cutpoints": paper_cutpoints(paper),
        "coefficients": paper_coefficients(paper),
        "tests": paper_tests(paper),
    }


def mixed_tables(model: MixedModel) -> dict[str, pd.DataFrame]:
    study, mixed = model.study, model.mixed

    def estimate(contrast: FloatArray) -> Estimate:
        return (
            Estimate(np.nan, np.nan) if model.is_unbounded(contrast) else model.estimate(contrast)
        )

    def loglik_without(terms: list[int]) -> float:
        kept = ~np.isin(study.conditions.owner, terms)
        return (model.fit_columns(study.conditions.fitted[:, kept]) if terms else mixed).loglik

    coefficients = [
        {"term": term, "level": name, **_wald(contrast, estimate, study.options.level)}
        for term, name, contrast in _term_contrasts(study)
    ]
    n_parameters = len(mixed.parameters) + len(mixed.loadings)
    return {
        "fit": pd.DataFrame(
            [_likelihood_summary(len(study.ratings), n_parameters, mixed.loglik, mixed.converged)]
        ),
        "cutpoints": _cutpoints(study, _cut_contrasts(study), estimate),
        "coefficients": pd.DataFrame(coefficients, columns=_COLUMNS),
        "tests": _tests(_term_tests(study, loglik_without)),
    }
