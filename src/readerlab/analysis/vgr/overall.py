"""F tests of whole terms under the default model, and which interactions matter."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.tables import records
from readerlab.analysis.vgr.effects import Modifiers
from readerlab.analysis.vgr.inputs import GradingStudy
from readerlab.analysis.vgr.models import ReaderCaseModel
from readerlab.analysis.vgr.terms import Term
from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.inference import intervals as inference
from readerlab.numerics.inference import pooling
from readerlab.numerics.ordinal.newton import Fit, maximise

_HOLDING = 1e8  # a penalty that keeps a coefficient at zero


def overall_tests(model: ReaderCaseModel) -> pd.DataFrame:
    """Obuchowski and Rockette's F test of each term, averaged over the terms that contain it."""
    study, rows = model.study, []
    conditions, first = study.conditions, study.n_cut_parameters
    for index, term in enumerate(conditions.terms):
        above = [i for i, t in enumerate(conditions.terms) if t.contains(term) and i != index]
        is_own, is_above = conditions.owner == index, np.isin(conditions.owner, above)
        is_squared = any(conditions.terms[i].variables == term.variables for i in above)
        if is_squared or not is_own.any():
            continue
        contrasts = conditions.projection(~is_above)[is_own[~is_above]]
        contrasts = np.pad(contrasts.round(12), ((0, 0), (first, 0)))
        held = None
        if any(map(model.is_unbounded, contrasts)):
            held = _without(model, first + np.flatnonzero(is_own | is_above))
        statistic, denominator_df = _f_test(model, contrasts, held)
        p = inference.f_p(statistic, len(contrasts), denominator_df)
        rows.append((term.name, statistic, len(contrasts), denominator_df, p))
    return pd.DataFrame(rows, columns=["term", "statistic", "df", "denominator_df", "p"])


def _without(model: ReaderCaseModel, places: IntArray) -> Fit:
    """Where an estimate is infinite, the test is made at the hypothesis."""
    whole = model.fit.model
    precision, start = np.array(whole.precision), np.zeros(whole.n_parameters)
    precision[places] = _HOLDING
    study = model.study
    start[whole.spans.cuts] = study.cuts.starting_values(study.grades.code, study.link)
    return maximise(replace(whole, precision=precision), start)


def _f_test(model: ReaderCaseModel, contrasts: FloatArray, held: Fit | None) -> tuple[float, float]:
    size = contrasts.shape[1]
    covariance = model.evaluated(held).information.shared_covariance[:size, :size]
    sizes, directions = np.linalg.eigh(contrasts @ covariance @ contrasts.T)
    contrasts = directions.T @ contrasts / np.sqrt(np.abs(sizes))[:, None]
    scatters = [model.scatter(contrast, held) for contrast in contrasts]
    pooled = pooling.average([each.pooled_for(model.fixes_readers) for each in scatters])
    variance, df = pooled.guarded(sum(each.case_df for each in scatters))
    values = contrasts @ model.mixed.parameters
    if held:
        values = np.array([each.total for each in scatters])
        variance = max(variance, float(np.mean([each.model_variance for each in scatters])))
    if variance <= inference.ZERO_VARIANCE:
        return np.nan, np.nan
    return float(np.mean(values**2) / variance), df


def least_p_values(scopes: Iterable[pd.DataFrame | None]) -> dict[str, float]:
    found: dict[str, float] = {}
    for row in (row for tests in scopes for row in records(tests)):
        found[row.term] = float(np.fmin(row.p, found.get(row.term, np.nan)))
    return found


def significant_terms(study: GradingStudy, p_values: Mapping[str, float]) -> list[Term]:
    alpha = 1 - study.options.level
    return [term for term in study.conditions.terms if p_values.get(term.name, 1) < alpha]


def modifiers(study: GradingStudy, p_values: Mapping[str, float]) -> Modifiers:
    """For each variable, the others that it has a significant interaction with."""
    clear = [term.variables for term in significant_terms(study, p_values)]
    found = {
        variable: [
            other
            for other in study.conditions.partners(variable)
            if any(variable in each and other in each for each in clear)
        ]
        for variable in study.compared
    }
    return {variable: others for variable, others in found.items() if others}
