"""The figures and tables of an MRMC report."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from readerlab.analysis.comparisons import interval_field, p_fields, spoken
from readerlab.analysis.mrmc.estimation import AucEstimator
from readerlab.charts import Chart, Curve, CurveChart, Interval, IntervalChart
from readerlab.numerics.auc import average_curve, operating_points
from readerlab.phrases import decimal, percent
from readerlab.result import Field, Section, TableView

_AXES = {"x_label": "False-positive fraction", "y_label": "True-positive fraction"}
_METHOD_NAMES = {"one-shot": "One-shot", "or": "OR-Hillis"}
_MOST_POINTS = 1000
_COMPONENT_NAMES = {
    "N": "Non-diseased cases (N)",
    "D": "Diseased cases (D)",
    "ND": "N × D",
    "R": "Readers (R)",
    "NR": "N × R",
    "DR": "D × R",
    "RND": "N × D × R",
}


def sections(estimator: AucEstimator, tables: Mapping[str, pd.DataFrame]) -> list[Section]:
    averaged, by_reader = _roc_charts(estimator, tables["modalities"])
    charts: list[Chart] = [averaged]
    if len(tables["comparisons"]):
        charts.append(_difference_chart(estimator, tables))
    return [
        estimator.study.design.section(),
        Section("Results", charts=tuple(charts), views=_main_views(estimator, tables)),
        Section(
            "Each reader",
            charts=(by_reader,) if estimator.n_readers.max() > 1 else (),
            views=(_readers_view(tables["readers"]),),
        ),
        Section("Sources of variance", views=(_components_view(tables["components"]),)),
    ]


def _roc_charts(estimator: AucEstimator, modalities: pd.DataFrame) -> tuple[Chart, Chart]:
    study, readings = estimator.study, estimator.study.readings
    curves = []
    for span in readings.spans:
        _, fpf, tpf = operating_points(readings.score[span], readings.is_diseased[span])
        shown = np.linspace(0, len(fpf) - 1, min(len(fpf), _MOST_POINTS)).round().astype(int)
        curves.append((fpf[shown], tpf[shown]))
    averages, panels = [], {}
    for index, name in enumerate(study.modalities):
        members = np.flatnonzero(study.modality == index)
        mean = average_curve([curves[g] for g in members], estimator.weights[index, members])
        title = spoken("Modality", name)
        label = f"{title} (AUC {decimal(modalities['estimate'].iloc[index])})"
        averages.append(Curve(label, *mean, index))
        panels[title] = tuple(
            Curve(spoken("Reader", study.readers[reader]), *curves[g], reader)
            for g, reader in zip(members, study.reader[members], strict=True)
        )
    caption = "Empirical ROC curves."
    if estimator.n_readers.max() > 1:
        caption = (
            "Reader-averaged ROC curves. The readers' empirical curves are averaged along the "
            "descending diagonals, so the area under each curve is the reader-averaged AUC."
        )
    return (
        CurveChart(name="roc_averaged", caption=caption, panels={"": tuple(averages)}, **_AXES),
        CurveChart(
            name="roc_readers", caption="Each reader's empirical ROC curve.", panels=panels, **_AXES
        ),
    )


def _difference_chart(estimator: AucEstimator, tables: Mapping[str, pd.DataFrame]) -> Chart:
    auc = tables["readers"].pivot(index="reader", columns="modality", values="estimate")
    intervals = tuple(
        Interval(
            _difference_name(row),
            row["estimate"],
            row["low"],
            row["high"],
            tuple((auc[row["level"]] - auc[row["reference"]]).dropna()) if len(auc) > 1 else (),
        )
        for _, row in tables["comparisons"].iterrows()
    )
    dots = " Small circles are single readers." * any(each.readers for each in intervals)
    return IntervalChart(
        name="differences",
        caption=f"Differences in AUC with {percent(estimator.options.level)} confidence "
        f"intervals. Right of the line, the modality named first is higher.{dots}",
        intervals=intervals,
        x_label="Difference in AUC",
        no_effect=0,
    )


def _difference_name(row: pd.Series) -> str:
    return f"{spoken('Modality', row['level'])} − {spoken('Modality', row['reference'])}"


def _main_views(
    estimator: AucEstimator, tables: Mapping[str, pd.DataFrame]
) -> tuple[TableView, ...]:
    spread = (
        Field("se", "SE"),
        Field("df", "df", "brief"),
        interval_field(estimator.options.level),
    )

    def view(caption: str, table: pd.DataFrame, fields: tuple[Field, ...]) -> TableView:
        expected = "or" if estimator.options.method == "or" else "one-shot"
        if (table["method"] != expected).any():
            fields = (*fields, Field("method", "Method", "text"))
        rows = table.assign(method=table["method"].map(_METHOD_NAMES))
        return TableView(caption, rows, fields, in_summary=True)

    modality = (Field("modality", "Modality", "text"), Field("n_readers", "Readers", "count"))
    views = [
        view(
            "AUC by modality.", tables["modalities"], (*modality, Field("estimate", "AUC"), *spread)
        )
    ]
    if len(comparisons := tables["comparisons"]):
        named = comparisons.assign(name=comparisons.apply(_difference_name, axis=1))
        difference = (Field("name", "Comparison", "text"), Field("estimate", "Difference"))
        views.append(view("Differences in AUC.", named, (*difference, *spread, *p_fields(named))))
    return tuple(views)


def _readers_view(readers: pd.DataFrame) -> TableView:
    fields = (
        Field("modality", "Modality", "text"),
        Field("reader", "Reader", "text"),
        Field("n_non_diseased", "Non-diseased", "count"),
        Field("n_diseased", "Diseased", "count"),
        Field("estimate", "AUC"),
        Field("se", "SE"),
    )
    return TableView("Each reader's AUC. Its standard error allows for new cases.", readers, fields)


def _components_view(components: pd.DataFrame) -> TableView:
    own = components[components["modality"] == components["other"]]
    rows = own.assign(
        component=own["component"].map(_COMPONENT_NAMES), part=own["estimate"] * own["coefficient"]
    )
    fields = (
        Field("modality", "Modality", "text"),
        Field("component", "Source", "text"),
        Field("estimate", "Component", "significant"),
        Field("coefficient", "Coefficient", "significant"),
        Field("part", "Contribution", "significant"),
    )
    return TableView(
        "One-shot variance components. The contributions sum to the variance of the modality's "
        "AUC. The estimates are unbiased, so a small one can be negative.",
        rows,
        fields,
    )
