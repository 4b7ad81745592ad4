"""Likelihood-ratio tests of a model's effects, and measures of its fit."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.vgr.fixed import FixedFit
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.models import MixedModel
from readerlab.numerics.inference.intervals import chi_squared_p
from readerlab.numerics.ordinal.cumulative_link import UNBOUNDED_VARIANCE, Cuts
from readerlab.numerics.ordinal.rows import Rows

SIDE_BIAS = "side bias"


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


def mixed_tests(model: MixedModel) -> pd.DataFrame:
    conditions = model.study.conditions

    def loglik_without(terms: list[int]) -> float:
        kept = ~np.isin(conditions.owner, terms)
        return (model.fit_columns(conditions.fitted[:, kept]) if terms else model.mixed).loglik

    return _tests(_term_tests(model.study, loglik_without))


def mixed_fit(model: MixedModel) -> pd.DataFrame:
    mixed = model.mixed
    n_parameters = len(mixed.parameters) + len(mixed.loadings)
    return pd.DataFrame(
        [_likelihood_summary(len(model.study.ratings), n_parameters, mixed.loglik, mixed.converged)]
    )
