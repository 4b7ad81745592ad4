"""An agreement result in words, figures and tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from readerlab.analysis.agreement.options import AgreementOptions
from readerlab.analysis.agreement.tables import ALL
from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.comparing.old_criteria import Part
from readerlab.analysis.comparing.tables import MODALITY, interval_field, named, p_fields, records
from readerlab.core.charts import Interval, IntervalChart
from readerlab.core.phrases import counted, decimal, percent, significant, when
from readerlab.core.result import Field, Note, Section, Tables, TableView

_MOST_ROWS = 24
_N = Field("n", "Cases", "count")


def _range(values: pd.Series) -> str:
    if values.count() == 1:
        return decimal(values.mean(), 2)
    return (
        f"{decimal(values.mean(), 2)} on average (range {decimal(values.min(), 2)} to "
        f"{decimal(values.max(), 2)})"
    )


def _is_ordered(tables: Tables) -> bool:
    """Categories with no order get an unweighted kappa alone."""
    is_unweighted = len(tables["kappa"]) > 0 and tables["tau"].empty
    return not (is_unweighted or (tables["repeats"]["measure"] == "kappa").any())


def _kappa_name(tables: Tables) -> str:
    return "quadratic-weighted kappa" if _is_ordered(tables) else "unweighted kappa"


def _main_kappas(tables: Tables) -> pd.DataFrame:
    weights = "quadratic" if _is_ordered(tables) else "none"
    return tables["kappa"][tables["kappa"]["weights"] == weights]


def conclusion(tables: Tables, options: AgreementOptions, has_one_scale: bool) -> str:
    sentences = []
    if (prediction := tables["prediction"]["estimate"]).count():
        who = options.predictor or "One reader"
        sentences.append(
            f"{who} ranked two cases as another reader did with a probability of "
            f"{_range(prediction)}; 0.5 is chance."
        )
    is_kappa_wanted = has_one_scale and not (options.predictor and sentences)
    if is_kappa_wanted and (kappa := _main_kappas(tables)["estimate"]).count():
        sentences.append(f"{_kappa_name(tables).capitalize()} between readers was {_range(kappa)}.")
    if len(same := _same_scores(tables)):
        own = _own_kappas(tables)["estimate"]
        sentences.append(
            f"Of {counted(same['n'].sum(), 'repeated reading')}, "
            f"{np.average(same['estimate'], weights=same['n']):.0%} got the same score again"
            + when(own.count(), f"; a reader's own {_kappa_name(tables)} was {_range(own)}")
            + "."
        )
    within = [row for row in records(tables["limits"]) if row.kind == "within reader"]
    for row in within if len(within) == 1 else ():
        sentences.append(
            f"A reader's score with {spoken('modality', row.level)} minus that with "
            f"{spoken('modality', row.reference)} was {significant(row.mean)} on average "
            f"({percent(options.level)} limits of agreement {significant(row.low)} to "
            f"{significant(row.high)})."
        )
    if len(within) > 1:
        sentences.append(f"Limits of agreement are given for {len(within)} pairs of modalities.")
    if sentences:
        return " ".join(sentences)
    if tables["kappa"].empty:
        return "Agreement could not be estimated, as no two readers scored the same two cases."
    return "Agreement could not be estimated, as no reader's scores vary over the cases they share."


def of_criteria(parts: dict[str, Part], tables: Tables) -> tuple[str, TableView]:
    figures = {
        "Prediction probability": tables["prediction"],
        "Kappa between readers": _main_kappas(tables),
        "Repeats with the same score": _same_scores(tables),
        "Kappa within a reader": _own_kappas(tables),
    }
    means = {name: table.groupby("criterion")["estimate"].mean() for name, table in figures.items()}
    rows = pd.DataFrame(means, list(parts)).dropna(axis=1, how="all")
    fields = (Field("criterion", "Criterion", "text"), *(Field(n, n, "two") for n in rows.columns))
    caption = f"Means over readers, with the {_kappa_name(tables)} within modalities."
    said = " ".join(f"For {name}: {part.result.conclusion}" for name, part in parts.items())
    return said, TableView(caption, rows.assign(criterion=rows.index), fields, True)


def _same_scores(tables: Tables) -> pd.DataFrame:
    """One row for each reader."""
    table = tables["repeats"].query("measure == 'same score'")
    return table[table["modality"] == ALL] if (table["modality"] == ALL).any() else table


def _own_kappas(tables: Tables) -> pd.DataFrame:
    """Within modalities, as between readers."""
    table = tables["repeats"].query("measure in ['quadratic kappa', 'kappa']")
    return table[table["modality"] != ALL]


def notes(tables: Tables) -> Iterator[Note]:
    if _is_ordered(tables):
        yield Note(
            "scores_as_distances",
            "Weighted kappa and limits of agreement treat scores as distances on one scale; "
            "prediction probability and tau use only their order.",
        )
    else:
        yield Note(
            "categories",
            "The scores are words, and were taken as categories with no order. If they have one, "
            "list them from lowest to highest in --scale.",
        )
    if (tables["repeats"]["modality"] == ALL).any():
        yield Note(
            "pooled_repeats",
            "Over all modalities, a reader's kappa and tau also gain from how the modalities "
            "differ, so do not set them against those between readers.",
        )
    if any(
        tables[name]["se"].isna().any()
        for name in ("prediction", "tau", "kappa", "repeats", "comparisons")
    ):
        yield Note(
            "no_variance",
            "An estimate or its error is blank where a reader gave few scores or one throughout. "
            "Perfect agreement has no standard error either.",
        )


def _charts(tables: Tables, options: AgreementOptions) -> Iterator[IntervalChart]:
    rows = records(tables["prediction"].dropna(subset="estimate"))
    has_modalities = tables["prediction"]["modality"].nunique() > 1
    if len(rows) > _MOST_ROWS:
        by_modality = tables["prediction"].dropna(subset="estimate").groupby("modality", sort=False)
        yield IntervalChart(
            name="prediction",
            caption="Mean prediction probabilities. Small circles are single pairs of readers, and "
            "the line is chance.",
            intervals=tuple(
                Interval(spoken("Modality", str(name)), own.mean(), np.nan, np.nan, tuple(own))
                for name, own in by_modality["estimate"]
            ),
            x_label="Prediction probability",
            no_effect=0.5,
        )
    elif rows:
        intervals = tuple(
            Interval(
                when(has_modalities, f"{spoken('Modality', r.modality)}: ")
                + f"{r.predictor} predicts {r.reference}",
                r.estimate,
                r.low,
                r.high,
            )
            for r in rows
        )
        caption = (
            f"Prediction probabilities with {percent(options.level)} confidence intervals. The "
            "line is chance."
        )
        yield IntervalChart(
            name="prediction",
            caption=caption,
            intervals=intervals,
            x_label="Prediction probability",
            no_effect=0.5,
        )
    if 0 < len(rows := records(_named_limits(tables["limits"]))) <= _MOST_ROWS:
        intervals = tuple(Interval(f"{r.name}, {r.kind}", r.mean, r.low, r.high) for r in rows)
        caption = (
            f"Mean differences, and the limits that hold {percent(options.level)} of single "
            "differences."
        )
        yield IntervalChart(
            name="limits",
            caption=caption,
            intervals=intervals,
            x_label="Difference in score",
            no_effect=0,
        )


def _named_limits(limits: pd.DataFrame) -> pd.DataFrame:
    names = [
        " − ".join(spoken("Modality", name) for name in dict.fromkeys((r.level, r.reference)))
        for r in records(limits)
    ]
    return limits.assign(name=names)


def section(tables: Tables, options: AgreementOptions) -> Section:
    estimate = (_N, Field("estimate", "Estimate"), Field("se", "SE"), interval_field(options.level))
    pair = (MODALITY, Field("reader", "Reader", "text"), Field("other", "Other reader", "text"))
    name = Field("name", "Modalities", "text")
    spread = (
        Field("mean", "Mean", "significant"),
        Field("sd", "SD", "significant"),
        Field("low", "Limits", "significant", until="high"),
    )
    mean = (
        name,
        Field("estimate", "Mean difference", "significant"),
        interval_field(options.level, "significant"),
        *p_fields(tables["comparisons"]),
    )
    views = [
        TableView(
            "Prediction probability: of two cases that the reference tells apart, the chance "
            "that the predictor orders them alike.",
            tables["prediction"],
            (
                MODALITY,
                Field("predictor", "Predictor", "text"),
                Field("reference", "Reference", "text"),
                *estimate,
            ),
            in_summary=True,
        ),
        TableView(
            f"{_kappa_name(tables).capitalize()}.",
            _main_kappas(tables),
            (*pair, *estimate),
            in_summary=not _is_ordered(tables),
        ),
        TableView("Kendall's tau-b.", tables["tau"], (*pair, *estimate)),
        TableView(
            "Each reader against their own repeats.",
            tables["repeats"],
            (*pair[:2], Field("measure", "Measure", "text"), *estimate),
            True,
        ),
        TableView(
            "Limits of agreement, for new readers and cases.",
            _named_limits(tables["limits"]),
            (name, Field("kind", "Readers", "text"), *spread),
            True,
        ),
        TableView("Mean difference between modalities.", named(tables["comparisons"]), mean),
    ]
    return Section(
        "Results",
        charts=tuple(_charts(tables, options)),
        views=tuple(view for view in views if len(view.rows)),
    )
