"""The sections and tables of an MRMC report."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.old_margins import VERDICT_FIELDS, verdicts_in_words
from readerlab.analysis.comparing.tables import MODALITY, READER, interval_field, p_fields, records
from readerlab.analysis.mrmc import charts
from readerlab.analysis.mrmc.conclusion import has_two_scopes
from readerlab.analysis.mrmc.methods import Method
from readerlab.analysis.mrmc.selection import NAMES
from readerlab.core.phrases import when
from readerlab.core.result import Field, Section, Tables, TableView

_COMPONENTS = {
    "N": "Non-diseased cases (N)",
    "D": "Diseased cases (D)",
    "ND": "N × D",
    "R": "Readers (R)",
    "NR": "N × R",
    "DR": "D × R",
    "RND": "N × D × R",
    "C": "Cases (C)",
    "RC": "C × R",
    "var_r": "Readers",
    "var_c": "Cases",
    "var_tr": "Modality × reader",
    "var_tc": "Modality × case",
    "var_rc": "Reader × case",
    "var_error": "Error",
    "cov1": "Cov1: same reader",
    "cov2": "Cov2: same modality",
    "cov3": "Cov3: neither",
}


def sections(method: Method, tables: Tables) -> list[Section]:
    averaged, by_reader = charts.metric_charts(method, tables["modalities"])
    found = [
        Section(
            "Results",
            charts=(*averaged, *charts.difference_charts(method, tables)),
            views=tuple(_main_views(method, tables)),
        ),
        Section(
            "Each reader",
            charts=tuple(by_reader),
            views=(_readers_view(method, tables["readers"]),),
        ),
        Section("Sources of variance", views=tuple(_variance_views(method, tables))),
    ]
    return [section for section in found if section.views]


def _heading(method: Method) -> str:
    return "AUC" if method.study.metric.name == "auc" else "Estimate"


def _main_views(method: Method, tables: Tables) -> Iterator[TableView]:
    title, options = method.study.metric.title, method.options
    fields: tuple[Field, ...]
    spread = (Field("se", "SE"), Field("df", "df", "brief"), interval_field(options.level))
    level = (MODALITY, Field("estimate", _heading(method)), *spread)
    difference = (Field("name", "Comparison", "text"), Field("estimate", "Difference"), *spread)
    subgroup = (Field("subgroup", "Subgroup", "text"), Field("n_cases", "Cases", "count"))

    def view(
        caption: str, table: pd.DataFrame, fields: tuple[Field, ...], in_summary: bool = True
    ) -> TableView:
        if "reference" in table:
            table = table.assign(name=[charts.difference_name(row) for row in records(table)])
        if "or" in set(table["method"]) - {method.name}:
            fields = (*fields, Field("method", "Method", "text"))
            table = table.assign(
                method=table["method"].replace({"or": "OR-Hillis", "one-shot": "One-shot"})
            )
        return TableView(caption, table, fields, in_summary)

    def against_margin(table: pd.DataFrame, *leading: Field, whom: str = "") -> Iterator[TableView]:
        if options.margin:
            caption = f"Tests against a margin of {options.margin:g}{whom}."
            fields = (*leading, difference[0], *VERDICT_FIELDS)
            yield view(caption, verdicts_in_words(table), fields)

    yield view(
        f"The {title} by modality.",
        tables["modalities"],
        (MODALITY, Field("n_readers", "Readers", "count"), *level[1:]),
    )
    if len(table := tables["comparisons"]):
        yield view(f"Differences in {title}.", table, (*difference, *p_fields(table)))
        yield from against_margin(table)
    if has_two_scopes(method):
        own = tables["these_readers"]
        yield view(
            f"Differences in {title}, for these readers only.", own, (*difference, *p_fields(own))
        )
        yield from against_margin(own, whom=", for these readers only")
    if "overall" in tables and len(method.study.modalities) > 2:
        fields = (
            Field("statistic", "F", "two"),
            Field("df", "df", "count"),
            Field("denominator_df", "Error df", "brief"),
            Field("p", "p", "p"),
        )
        yield TableView(
            "Obuchowski and Rockette's test that all modalities are alike.",
            tables["overall"],
            fields,
            True,
        )
    if "methods" in tables:
        fields = (*difference[len(table) == 1 :], Field("p", "p", "p")) if len(table) else level
        caption = "Each valid method." + when(
            (tables["methods"]["method"] == NAMES["ordinal"]).any(),
            " Ordinal regression estimates a binormal area.",
        )
        yield view(caption, tables["methods"], (Field("method", "Method", "text"), *fields))
    if "subgroups" in tables:
        yield view(
            f"The {title} in each subgroup.",
            tables["subgroup_modalities"],
            (*subgroup, *level),
            not len(table),
        )
        if len(within := tables["subgroups"]):
            yield view(
                "Differences in each subgroup.", within, (*subgroup, *difference, *p_fields(within))
            )
            yield from against_margin(within, subgroup[0])


def _readers_view(method: Method, readers: pd.DataFrame) -> TableView:
    counts = {"n": "Trials", "n_non_diseased": "Non-diseased", "n_diseased": "Diseased"}
    fields = (
        MODALITY,
        READER,
        *(
            Field(column, heading, "count")
            for column, heading in counts.items()
            if column in readers
        ),
        Field("estimate", _heading(method)),
        Field("se", "SE"),
        *[Field("weight", "Weight")] * (method.options.weights != "equal"),
    )
    title = "AUC" if method.study.metric.name == "pooled" else method.study.metric.title
    items = when(
        method.study.readings.has_clusters,
        " The counts are of scored items, such as lesions or regions.",
    )
    return TableView(
        f"Each reader's {title}. Its standard error allows for new cases.{items}", readers, fields
    )


def _variance_views(method: Method, tables: Tables) -> Iterator[TableView]:
    rows = tables["components"].assign(
        component=[_COMPONENTS[name] for name in tables["components"]["component"].tolist()]
    )
    fields = (Field("component", "Source", "text"), Field("estimate", "Component", "significant"))
    caption = f"{NAMES[method.name]} variance components. A small one can be estimated as negative."
    if method.name == "one-shot":
        is_own = rows["modality"].to_numpy() == rows["other"].to_numpy()
        own = rows[is_own & ~np.isnan(rows["estimate"].to_numpy())]
        parts = (
            Field("coefficient", "Coefficient", "significant"),
            Field("part", "Contribution", "significant"),
        )
        if len(own) == is_own.sum() and not method.options.fixed:
            caption += " A modality's contributions sum to its variance."
        if len(own):
            yield TableView(
                caption,
                own.assign(part=own["estimate"] * own["coefficient"]),
                (MODALITY, *fields, *parts),
            )
    elif len(rows):
        yield TableView(caption, rows, fields)
    if "anova" in tables:
        squares = (
            Field("source", "Source", "text"),
            Field("df", "df", "count"),
            Field("mean_square", "Mean square", "significant"),
        )
        yield TableView(
            "Analysis of variance of the pseudovalues: T is modality, R reader and C case.",
            tables["anova"],
            squares,
        )
