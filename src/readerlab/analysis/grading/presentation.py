"""The sections and tables of a grading report."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from readerlab.analysis.comparisons import interval_field, named, p_fields
from readerlab.analysis.grading import charts
from readerlab.analysis.grading.conclusion import measure_name
from readerlab.analysis.grading.dose_chart import dose_charts
from readerlab.analysis.grading.findings import Findings
from readerlab.options import GradingOptions
from readerlab.phrases import decimal, listed, p_statement, percent, when
from readerlab.result import Field, Section, TableView

_NAME = Field("name", "Comparison", "text")
_P = Field("p", "p", "p")
_TERM = Field("term", "Term", "text")
_CHI_SQUARED = Field("statistic", "χ²", "two"), Field("df", "df", "count")
_MOST_GRADES = 12
_WHAT_IS_ESTIMATED = (
    "Each estimate is the effect for a typical reader and case. Where readers or cases respond "
    "differently, it is larger than in the fixed-effects model, which counts that as noise."
)


def sections(findings: Findings) -> list[Section]:
    options = findings.study.options
    results = Section(
        "Results" + when(options.model == "fixed", " for these readers and cases only"),
        _WHAT_IS_ESTIMATED * (options.model != "fixed"),
        charts=(
            *charts.interval_charts(findings, "comparisons"),
            *charts.interval_charts(findings, "comparisons_within"),
            *dose_charts(findings),
        ),
        views=tuple(_result_views(findings)),
    )
    checks = Section(
        "Checks of the model",
        "These use the fixed-effects model.",
        (*charts.share_charts(findings), *charts.cumulative_charts(findings)),
        tuple(_check_views(findings)),
    )
    small = Section(
        "Small-sample methods: these readers only", views=tuple(_small_sample_views(findings))
    )
    return [results, _model_section(findings), checks, *[small] * bool(small.views)]


def effect_fields(options: GradingOptions) -> tuple[Field, ...]:
    if options.link == "logit":
        return Field("odds_ratio", "Odds ratio", "significant"), interval_field(
            options.level, "significant", "odds_ratio_"
        )
    return Field("estimate", measure_name(options).capitalize(), "two"), interval_field(
        options.level, "two"
    )


def _result_views(findings: Findings) -> Iterator[TableView]:
    study, tables = findings.study, findings.tables
    options = study.options
    measure = f"{measure_name(options).capitalize()}s for {charts.favoured(study)}"
    effect = (*effect_fields(options), *[Field("df", "df", "brief")] * (options.model == "mrmc"))
    captions = {
        "comparisons": f"{measure}: the level named first against the second.",
        "comparisons_within": f"{measure}, within each level or at each cut-point.",
    }
    for name, caption in captions.items():
        if (table := tables.get(name)) is not None and len(table):
            yield TableView(
                caption, named(table), (_NAME, *effect, *p_fields(table)), in_summary=True
            )
    if (table := tables.get("slopes")) is not None:
        names = (
            table["column"]
            + ", per "
            + table["per"]
            + np.where(table["within"] != "", ", at " + table["within"], "")
        )
        at_mean = when(
            "optimum" in tables, " For a curve, this is the slope at the covariate's mean."
        )
        fields = (Field("name", "Covariate", "text"), *effect, _P)
        yield TableView(
            f"{measure}, by covariate.{at_mean}", table.assign(name=names), fields, in_summary=True
        )
    if (table := tables.get("optimum")) is not None:
        fields = (
            _TERM,
            Field("estimate", "Optimum", "significant"),
            interval_field(options.level, "significant"),
        )
        yield TableView("Optimum, with a Fieller interval.", table, fields, in_summary=True)
    if (table := tables.get("dose_reduction")) is not None:
        fields = (
            _NAME,
            Field("estimate", "Dose reduction", "percent"),
            interval_field(options.level, "percent"),
        )
        yield TableView(
            "Dose reduction at the same image quality, with Fieller intervals.",
            named(table),
            fields,
            True,
        )
    if (table := tables.get("overall")) is not None and (table["df"] > 1).any() | table[
        "term"
    ].str.contains(":").any():
        fields = (
            _TERM,
            Field("statistic", "F", "two"),
            Field("df", "df", "count"),
            Field("denominator_df", "Error df", "brief"),
            _P,
        )
        yield TableView("Overall tests.", table, fields)
    if (table := tables.get("random_effects")) is not None:
        fields = (Field("group", "Source", "text"), Field("sd", "Standard deviation", "two"))
        fields += (Field("correlation", "Correlation with level", "two"),) * (
            "correlation" in table
        )
        caption = (
            "Variation on the latent scale. A source such as reader:modality is how much readers "
            "differ in what they prefer."
        )
        yield TableView(caption, table, fields)


def _model_section(findings: Findings) -> Section:
    options, tables = findings.study.options, findings.tables
    fit = tables["fit"].iloc[0]
    size = f"{fit['n_parameters']:,} parameters for {fit['n']:,} readings"
    if options.model == "mixed":
        title, text = (
            "The mixed model",
            f"Log-likelihood {decimal(fit['loglik'], 2)}, AIC {decimal(fit['aic'], 1)}; {size}.",
        )
    else:
        blocks = listed(block.role for block in findings.model.paper.structure.blocks)
        effects = when(blocks, f", after Smedby and Fredrikson, has effects of {blocks} and")
        title = "Fixed-effects model: these readers and cases only"
        text = (
            "This "
            f"model{effects} "
            "takes the readings as independent, so its p-values do not speak for other readers "
            f"or cases. It has {size}. Whole-model test: χ² = {fit['statistic']:.2f} on "
            f"{fit['df']:,} df, {p_statement(fit['p'])} (log-likelihood "
            f"{decimal(fit['loglik'], 2)}, against {decimal(fit['null_loglik'], 2)} with "
            f"cut-points alone). Pseudo-R²: McFadden, or R²(U), {decimal(fit['mcfadden'])}; "
            f"Cox-Snell {decimal(fit['cox_snell'])}; Nagelkerke {decimal(fit['nagelkerke'])}; "
            f"McKelvey-Zavoina {decimal(fit['mckelvey_zavoina'])}."
        )
    return Section(title, text, views=tuple(_model_views(findings)))


def _parameter_view(
    caption: str, cutpoints: pd.DataFrame, coefficients: pd.DataFrame | None, level: float
) -> TableView:
    rows = pd.concat(
        [cutpoints.rename(columns={"cutpoint": "level"}).assign(term="Cut-point"), coefficients],
        ignore_index=True,
    )
    fields = (
        _TERM,
        Field("level", "Level", "text"),
        Field("estimate", "Estimate", "two"),
        Field("se", "SE", "two"),
        _CHI_SQUARED[0],
        _P,
    )
    if "profile_low" in rows:
        limits = Field("profile_low", f"{percent(level)} profile CI", "two", until="profile_high")
        return TableView(caption, rows, (*fields, limits))
    return TableView(caption, rows, (*fields, interval_field(level, "two")))


def _model_views(findings: Findings) -> Iterator[TableView]:
    options, tables = findings.study.options, findings.tables
    if "tests" in tables:
        yield TableView(
            "Likelihood-ratio test of each effect.",
            tables["tests"],
            (_TERM, *_CHI_SQUARED, _P),
            options.model != "mrmc",
        )
    against = (
        "the mean of the levels; the last level is minus the sum of the others"
        if options.coding == "sum"
        else "the level that is not listed"
    )
    higher = (
        "is preferred"
        if findings.study.is_pairs
        else "means higher scores (the opposite sign to JMP's)"
    )
    caption = (
        f"Estimates on the {options.link} scale. Each level is measured from {against}. A "
        f"positive one {higher}."
    )
    yield _parameter_view(caption, tables["cutpoints"], tables.get("coefficients"), options.level)
    if "bias_reduced_cutpoints" in tables:
        yield _parameter_view(
            "Bias-reduced estimates of the fixed-effects model.",
            tables["bias_reduced_cutpoints"],
            tables.get("bias_reduced"),
            options.level,
        )
    if (table := tables.get("separation")) is not None:
        fields = (
            _NAME,
            Field("bias_reduced", "Bias-reduced", "two"),
            Field("bias_reduced_se", "SE", "two"),
            interval_field(options.level, "two"),
            _P,
        )
        caption = (
            f"Separated comparisons in the fixed-effects model, on the {options.link} scale, with "
            "profile limits and likelihood-ratio tests."
        )
        yield TableView(caption, named(table), fields)


def _by_score(
    table: pd.DataFrame, row: str, score: str, value: str
) -> tuple[pd.DataFrame, list[str]]:
    """A long table with a column per score, named by position so that no label can clash."""
    scores = list(dict.fromkeys(table[score]))
    wide = pd.DataFrame(table[value].to_numpy().reshape(-1, len(scores))).add_prefix("score ")
    return wide.assign(name=table[row].to_numpy()[:: len(scores)]), scores


def _check_views(findings: Findings) -> Iterator[TableView]:
    tables = findings.tables
    if (table := tables.get("checks")) is not None:
        fields: tuple[Field, ...] = (Field("check", "Assumption", "text"), _TERM, *_CHI_SQUARED, _P)
        fields += (Field("reason", "Why not tested", "text"),) * bool(table["reason"].any())
        yield TableView(
            "Tests of the model's assumptions. A small p-value speaks against the assumption.",
            table,
            fields,
        )
    if len(findings.study.grades) <= _MOST_GRADES:
        table = tables["classification"]
        wide, scores = _by_score(table, "most_likely", "observed", "n")
        agreement = table["n"][table["most_likely"] == table["observed"]].sum() / table["n"].sum()
        fields = (
            Field("name", "Most likely", "text"),
            *(Field(f"score {i}", f"Given {s}", "count") for i, s in enumerate(scores)),
        )
        caption = (
            "The model's most likely score against the score given; they agree for "
            f"{agreement:.0%} of readings. This ignores the model's uncertainty, so it should not "
            "be used as a measure of fit."
        )
        yield TableView(caption, wide, fields)
        if "probabilities" in tables:
            wide, scores = _by_score(tables["probabilities"], "condition", "score", "averaged")
            fields = (
                Field("name", "Left | right" if findings.study.is_pairs else "Condition", "text"),
                *(Field(f"score {i}", s, "percent") for i, s in enumerate(scores)),
            )
            yield TableView(
                "Predicted probability of each score in the model of the results, averaged over "
                "readers and cases.",
                wide,
                fields,
            )
    if (table := tables.get("mean_scores")) is not None:
        fields = (
            Field("factor", "Factor", "text"),
            Field("level", "Level", "text"),
            Field("n", "Readings", "count"),
            Field("mean", "Mean score", "two"),
        )
        yield TableView(
            "Mean (VGA) scores. They treat ranks as distances, and are for description only.",
            table,
            fields,
        )
    if (table := tables.get("cross_validation")) is not None:
        fields = (
            Field("cases", "Predicting", "text"),
            Field("log_loss", "Log loss"),
            Field("mcfadden", "McFadden R²"),
            Field("agreement", "Agreement", "percent"),
        )
        yield TableView(
            "Fit on the cases used for fitting, and on cases held out.",
            table,
            fields,
            in_summary=True,
        )


def _small_sample_views(findings: Findings) -> Iterator[TableView]:
    tables, level = findings.tables, findings.study.options.level
    estimate = (
        Field("at_least", "Score at least", "text"),
        _NAME,
        Field("estimate", "Log odds ratio", "two"),
        interval_field(level, "two"),
        _P,
    )
    captions = {
        "binary": "Binary logistic regression at each cut-point, with fixed readers and cases.",
        "conditional": "Conditional logistic regression, with cases as strata. A blank estimate "
        "is infinite or cannot be made within cases.",
        "exact": "Exact logistic regression, with cases as strata. Where the interval is open, "
        "the estimate is the median-unbiased one.",
    }
    for name, caption in captions.items():
        if name in tables:
            extra = (Field("bias_reduced", "Bias-reduced", "two"),) * (name == "binary")
            yield TableView(
                caption, named(tables[name]), (*estimate, *extra), in_summary=name == "exact"
            )
    if (table := tables.get("permutation")) is not None:
        fields = (
            _NAME,
            Field("n_cases", "Cases", "count"),
            Field("statistic", "Mean rank difference"),
            *p_fields(table),
        )
        yield TableView(
            "Permutation tests, with ranks scaled from 0 to 1.",
            named(table),
            fields,
            in_summary=True,
        )
