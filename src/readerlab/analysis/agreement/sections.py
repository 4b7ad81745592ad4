"""The figures and tables of an agreement report."""

from collections.abc import Iterator
from math import isnan, nan
from statistics import fmean

import pandas as pd

from readerlab.analysis.agreement.coefficients import Measure
from readerlab.analysis.agreement.findings import AgreementFindings
from readerlab.analysis.agreement.limits import AgreementLimits
from readerlab.analysis.agreement.tables import WEIGHTS
from readerlab.analysis.agreement.words import KAPPAS
from readerlab.analysis.comparing.criteria import Analysed, Criteria
from readerlab.analysis.comparing.levels import spoken
from readerlab.analysis.comparing.tables import (
    CRITERION,
    MODALITY,
    READER,
    SE,
    interval_field,
    named,
    view_of,
)
from readerlab.core.charts import Interval, IntervalChart
from readerlab.core.phrases import percent, when
from readerlab.core.result import Field, Section, Tables, TableView

_MOST_ROWS = 24
_MODALITIES = Field("name", "Modalities", "text")


def sections(found: AgreementFindings, tables: Tables) -> Iterator[Section]:
    views = tuple(_views(found, tables))
    yield found.design.section()
    yield Section("Results", charts=(*_prediction_chart(found), *_limits_chart(found)), views=views)


def _views(found: AgreementFindings, tables: Tables) -> Iterator[TableView]:
    level, n = found.options.level, Field("n", "Cases", "count")
    estimate = n, Field("estimate", "Estimate"), SE, interval_field(level)
    sides = Field("predictor", "Predictor", "text"), Field("reference", "Reference", "text")
    caption = (
        "Prediction probability: of two cases that the reference tells apart, the chance that the "
        "predictor orders them alike."
    )
    yield TableView(caption, tables["prediction"], (MODALITY, *sides, *estimate), True)

    pair = MODALITY, READER, Field("other", "Other reader", "text"), *estimate
    kappa = tables["kappa"][tables["kappa"]["weights"] == WEIGHTS[found.kappa]]
    yield TableView(f"{KAPPAS[found.kappa].capitalize()}.", kappa, pair, not found.study.is_ordered)
    yield TableView("Kendall's tau-b.", tables["tau"], pair)

    own = MODALITY, READER, Field("measure", "Measure", "text"), *estimate
    yield TableView("Each reader against their own repeats.", tables["repeats"], own, True)

    limits = tables["limits"].assign(name=[_name(each) for each in found.limits])
    spread = (
        _MODALITIES,
        Field("kind", "Readers", "text"),
        Field("mean", "Mean", "significant"),
        Field("sd", "SD", "significant"),
        Field("low", "Limits", "significant", until="high"),
    )
    whom = "new readers and cases" if found.design.n_readers > 1 else "this reader on new cases"
    yield TableView(f"Limits of agreement, for {whom}.", limits, spread, True)

    compared = named(tables["comparisons"])
    mean = Field("estimate", "Mean difference", "significant"), interval_field(level, "significant")
    yield view_of("Mean difference between modalities.", compared, _MODALITIES, *mean)


def _name(limits: AgreementLimits) -> str:
    names = dict.fromkeys((limits.level, limits.reference))
    return " − ".join(spoken("Modality", name) for name in names)


def _prediction_chart(found: AgreementFindings) -> Iterator[IntervalChart]:
    every = found.between_by(Measure.PREDICTION)
    has_modalities = len({each.modality for each in every}) > 1
    caption = (
        f"Prediction probabilities with {percent(found.options.level)} confidence intervals. The "
        "line is chance."
    )
    intervals, by_modality = [], dict[str, list[float]]()
    for each in (each for each in every if not isnan(each.estimate)):
        modality = spoken("Modality", each.modality)
        label = f"{when(has_modalities, f'{modality}: ')}{each.reader} predicts {each.other}"
        intervals.append(Interval(label, each.estimate, each.low, each.high))
        by_modality.setdefault(modality, []).append(each.estimate)
    if len(intervals) > _MOST_ROWS:
        caption = (
            "Mean prediction probabilities. Small circles are single pairs of readers, and the "
            "line is chance."
        )
        intervals = [Interval(m, fmean(e), nan, nan, tuple(e)) for m, e in by_modality.items()]
    if intervals:
        yield IntervalChart(
            name="prediction",
            caption=caption,
            intervals=tuple(intervals),
            x_label="Prediction probability",
            no_effect=0.5,
        )


def _limits_chart(found: AgreementFindings) -> Iterator[IntervalChart]:
    intervals = [Interval(f"{_name(e)}, {e.kind}", e.mean, e.low, e.high) for e in found.limits]
    if 0 < len(intervals) <= _MOST_ROWS:
        yield IntervalChart(
            name="limits",
            caption=f"Mean differences, and the limits that hold {percent(found.options.level)} of "
            "single differences.",
            intervals=tuple(intervals),
            x_label="Difference in score",
            no_effect=0,
        )


def summary_views(criteria: Criteria[Analysed[AgreementFindings]]) -> list[TableView]:
    rows = []
    for name, part in criteria.parts.items():
        found = part.found
        figures = {
            "Prediction probability": found.between_by(Measure.PREDICTION),
            "Kappa between readers": found.between_by(found.kappa),
            "Repeats with the same score": found.same_scores,
            "Kappa within a reader": found.own_kappas,
        }
        means = {k: pd.Series([e.estimate for e in own]).mean() for k, own in figures.items()}
        rows.append({"criterion": name} | means)
    table = pd.DataFrame(rows).dropna(axis=1, how="all")
    caption = f"Means over readers, with the {KAPPAS[found.kappa]} within modalities."
    fields = CRITERION, *(Field(name, name, "two") for name in table.columns[1:])
    return [TableView(caption, table, fields, True)]
