"""The sections and tables of a grading report."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.old_margins import VERDICT_FIELDS, verdicts_in_words
from readerlab.analysis.comparing.old_scopes import THESE_READERS_CAPTION
from readerlab.analysis.comparing.tables import interval_field, named, p_fields, records
from readerlab.analysis.vgr import charts
from readerlab.analysis.vgr.dose_chart import dose_charts
from readerlab.analysis.vgr.findings import Findings, own_name
from readerlab.analysis.vgr.inputs import has_two_scopes
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.analysis.vgr.sentences import measure_name
from readerlab.core.charts import Chart
from readerlab.core.phrases import decimal, listed, p_statement, percent, when
from readerlab.core.result import Field, Section, TableView
from readerlab.numerics.inference.pooling import FEW_READERS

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
        "Results"
        + when(options.model == "fixed", " for these readers and cases only")
        + when(options.fixed, " for these readers only"),
        _WHAT_IS_ESTIMATED * (options.model != "fixed"),
        charts=(
            *(chart for name in _in_order(findings) for chart in _charts(findings, name)),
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


def _in_order(findings: Findings) -> list[str]:
    """What the conclusion rests on comes first."""
    return ["comparisons", "comparisons_within"][:: -1 if findings.modifiers else 1]


def _is_stated(findings: Findings, name: str) -> bool:
    """Whether the conclusion rests on this table, or a formula asked for it."""
    study, modified = findings.study, [f in findings.modifiers for f in findings.study.factors]
    if not study.has_chosen_terms:
        return True
    if name.endswith("_within"):
        return any(modified) or bool(study.specification.nominal)
    return not all(modified)


def _charts(findings: Findings, name: str) -> list[Chart]:
    return charts.interval_charts(findings, name) if _is_stated(findings, name) else []


def effect_fields(options: GradingOptions) -> tuple[Field, ...]:
    if options.link == "logit":
        return Field("odds_ratio", "Odds ratio", "significant"), interval_field(
            options.level, "significant", "odds_ratio_"
        )
    return Field("estimate", measure_name(options).capitalize(), "two"), interval_field(
        options.level, "two"
    )


def _scoped_views(
    findings: Findings, name: str, view: Callable[[pd.DataFrame], TableView]
) -> Iterator[TableView]:
    """The table, and the same for these readers where that differs."""
    study, table = findings.study, findings.tables.get(name)
    if table is None or table.empty:
        return
    if (general := view(table)).rows.empty:
        return
    yield general
    own = findings.tables.get(own_name(name))
    if own is not None and (has_two_scopes(study) or study.options.model != "mrmc"):
        is_few = (
            has_two_scopes(study) and len(study.ratings.role("reader").categories) <= FEW_READERS
        )
        yield replace(
            view(own), caption=THESE_READERS_CAPTION, in_summary=general.in_summary and is_few
        )


def _effect_views(findings: Findings) -> Iterator[TableView]:
    study, options = findings.study, findings.study.options
    measure = f"{measure_name(options).capitalize()}s for {charts.favoured(study)}"
    effect = (*effect_fields(options), *[Field("df", "df", "brief")] * (options.model == "mrmc"))
    is_crossed = any(map(study.conditions.partners, study.factors))
    averaged = when(is_crossed, ", averaged over the other conditions")
    captions = {
        "comparisons": f"{measure}: the level named first against the second{averaged}.",
        "comparisons_within": f"{measure}, within each level or at each cut-point.",
    }

    def compared(name: str, table: pd.DataFrame) -> TableView:
        fields = (_NAME, *effect, *p_fields(table))
        return TableView(captions[name], named(table), fields, _is_stated(findings, name))

    def against_margin(name: str, table: pd.DataFrame) -> TableView:
        caption = f"Tests against the margin of {options.margin:g}"
        caption += when(name == "comparisons", averaged) + "."
        rows = named(verdicts_in_words(table[table["p_non_inferiority"].notna()]))
        return TableView(caption, rows, (_NAME, *VERDICT_FIELDS), _is_stated(findings, name))

    def sloped(table: pd.DataFrame) -> TableView:
        within = np.where(table["within"] != "", ", with " + table["within"], "")
        rows = table.assign(name=table["column"] + ", per " + table["per"] + within)
        at_mean = when(
            "optimum" in findings.tables, " For a curve, this is the slope at the covariate's mean."
        )
        fields = (Field("name", "Covariate", "text"), *effect, _P)
        return TableView(f"{measure}, by covariate.{at_mean}", rows, fields, in_summary=True)

    for name in _in_order(findings):
        yield from _scoped_views(findings, name, partial(compared, name))
        if options.margin:
            yield from _scoped_views(findings, name, partial(against_margin, name))
    yield from _scoped_views(findings, "slopes", sloped)


def _ratio_views(findings: Findings) -> Iterator[TableView]:
    level = findings.study.options.level

    def optimum(table: pd.DataFrame) -> TableView:
        best = Field("estimate", "Optimum", "significant"), interval_field(level, "significant")
        return TableView("Optimum, with a Fieller interval.", table, (_TERM, *best), True)

    def reduction(name: str, table: pd.DataFrame) -> TableView:
        saved = Field("estimate", "Dose reduction", "percent"), interval_field(level, "percent")
        place = when(findings.modifiers, ", on average")
        if "within" in table:
            place = " as the second has in the setting named"
        caption = f"Dose reduction at the same image quality{place}, with Fieller intervals."
        return TableView(caption, named(table), (_NAME, *saved), _is_stated(findings, name))

    yield from _scoped_views(findings, "optimum", optimum)
    for name in ("dose_reduction_within", "dose_reduction"):
        yield from _scoped_views(findings, name, partial(reduction, name))


def _result_views(findings: Findings) -> Iterator[TableView]:
    tables = findings.tables
    yield from _effect_views(findings)
    yield from _ratio_views(findings)
    fields: tuple[Field, ...] = (
        _TERM,
        Field("statistic", "F", "two"),
        Field("df", "df", "count"),
        Field("denominator_df", "Error df", "brief"),
        _P,
    )
    if any(row.df > 1 or ":" in row.term for row in records(tables.get("overall"))):
        yield from _scoped_views(
            findings, "overall", lambda t: TableView("Overall tests.", t, fields)
        )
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
