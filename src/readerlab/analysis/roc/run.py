"""The `roc` analysis from ratings to result."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from readerlab.analysis.common.assemble import assemble
from readerlab.analysis.common.clusters import by_patient, few_cluster_notes
from readerlab.analysis.common.references import cite
from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.comparing.old_rows import comparisons_table
from readerlab.analysis.comparing.tables import MODALITY, READER, interval_field, records
from readerlab.analysis.detection.averages import Averages
from readerlab.analysis.detection.cautions import degenerate_note, direction_notes, series_names
from readerlab.analysis.detection.curves import curve_charts, empirical_lines
from readerlab.analysis.detection.inputs import RocStudy, open_study
from readerlab.analysis.detection.metrics import FITTED, build_metric
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.analysis.roc.options import RocOptions
from readerlab.analysis.roc.tables import points_table, readers_table, rebinned_table
from readerlab.core.charts import CurveChart
from readerlab.core.phrases import counted, decimal, listed, percent, when
from readerlab.core.result import Field, Note, Result, Section, Tables, TableView
from readerlab.numerics.roc.families import FAMILIES
from readerlab.numerics.roc.fit import MOST_CATEGORIES, FittedArea, RocFit
from readerlab.ratings.table import Ratings

_MOST_SHOWN_THRESHOLDS = 12
_PARAMETERS = {"a": "a", "b": "b", "c": "c", "proper_d_a": "Latent d_a", "mu": "μ", "alpha": "α"}


def run(ratings: Ratings, options: RocOptions) -> Result:
    ratings, options = by_patient(ratings, options)
    study = open_study(
        ratings,
        MrmcOptions(
            metric="highest"
            if ratings.sheet.lesions
            else "auc"
            if options.fit == "empirical"
            else options.fit,
            diseased=options.diseased,
            direction=options.direction,
            reference=options.reference,
            cluster=options.cluster,
            radius=options.radius,
            listed_reads=options.listed_reads,
        ),
    )
    fits = FittedArea(study.readings, FAMILIES[options.fit]).fits if options.fit in FITTED else []
    tables = {"readers": readers_table(study, fits, options), "points": points_table(study)}
    if options.bins is not None:
        tables["rebinned"] = rebinned_table(study, options)
    design, title = study.describe(), f"{FITTED.get(options.fit, 'empirical')} AUC"
    errors = (
        "the Fisher information"
        if fits
        else "DeLong's method"
        if study.readings.has_clusters
        else "the unbiased U-statistic estimate"
    )
    definition = study.metric.definition
    if fits and study.items.marks:
        fitted = build_metric(options.fit, study.ratings, study.options).definition
        definition = f"{fitted}, from each case's most suspicious mark"
    return assemble(
        "roc",
        "ROC curves",
        study.ratings,
        options,
        conclusion=_conclusion(tables, title, options.level),
        tables={**tables, "comparisons": comparisons_table([])},
        sections=[
            design.section(),
            Section(
                "Results",
                charts=_charts(study, fits, options),
                views=tuple(_views(tables, title, options)),
            ),
        ],
        methods=f"{design.description} Each reader's performance was measured by "
        f"{definition}, with {options.direction or 'higher'} scores meaning more "
        f"suspicion of disease. Standard errors came from {errors}, and allow for new cases. "
        + when(not options.symmetric, f"Limits were score limits, after Wilson {cite('wilson')}. ")
        + "The detectability index was d_A = √2 Φ⁻¹(AUC).",
        notes=_notes(study, tables["readers"], fits, options.symmetric),
        inferred={"design": design.settings(), "direction": options.direction or "higher"},
    )


def _conclusion(tables: Tables, title: str, level: float) -> str:
    rows = records(tables["readers"].dropna(subset="estimate"))
    if not rows:
        return f"No {title} could be estimated; the notes say why."
    if len(tables["readers"]) == 1:
        interval = (
            ""
            if np.isnan(rows[0].low)
            else f" ({percent(level)} CI {decimal(rows[0].low)} to {decimal(rows[0].high)})"
        )
        said = f"The {title} was {decimal(rows[0].estimate)}{interval}."
    else:
        areas = [row.estimate for row in rows]
        said = (
            f"The {title} ranged from {decimal(min(areas))} to {decimal(max(areas))} over "
            f"{counted(len(rows), 'curve')}. To compare modalities, use mrmc."
        )
    if "rebinned" in tables:
        table = tables["rebinned"]
        said += (
            f" On {table['n_bins'].iloc[0]} steps, the mean empirical AUC would be "
            f"{decimal(table['estimate'].mean())} instead of {decimal(table['original'].mean())}."
        )
    return said


def _notes(
    study: RocStudy, readers: pd.DataFrame, fits: list[RocFit], is_symmetric: bool
) -> Iterator[Note]:
    yield from direction_notes(study, readers)
    if study.readings.has_clusters:
        yield from few_cluster_notes(study.readings.n_cases, not (is_symmetric or fits))
    is_degenerate = readers.get("degenerate", pd.Series(False, readers.index))
    if is_degenerate.any():
        yield degenerate_note(series_names(readers[is_degenerate]))
    if flat := series_names(readers[readers["se"].isna() & ~is_degenerate]):
        yield Note(
            "no_reader_se",
            f"There is no standard error for {listed(flat)}: a class has one case, the AUC is 0 "
            "or 1, or the fit lies on the edge of its model.",
        )
    if np.isinf(readers["d_a"]).any():
        yield Note("infinite_d_a", "An AUC of 0 or 1 has an infinite d_A.")
    if fits and study.readings.has_clusters:
        yield Note(
            "clustered_fit",
            "The fit takes a case's regions, or a cluster's cases, as independent, so its "
            "standard errors are too small. Use mrmc.",
            True,
        )
    if fits and max(span.stop - span.start for span in study.readings.bin_spans) > MOST_CATEGORIES:
        yield Note(
            "binned_fit",
            f"For fitting, neighbouring scores were joined into at most {MOST_CATEGORIES} "
            "categories.",
        )


def _charts(study: RocStudy, fits: list[RocFit], options: RocOptions) -> tuple[CurveChart, ...]:
    labels = [spoken("Modality", name) for name in study.modalities]
    weights, lines = Averages(study).weights, empirical_lines(study)
    _, empirical = curve_charts(study, lines, weights, labels, "empirical ROC")
    if not fits:
        return (empirical,)
    z = np.linspace(-5, 5, 201)
    smooth = [
        (
            np.r_[0, ndtr(z), 1],
            np.r_[0, fit.family.tpf(z, *fit.parameters), 1] * (np.nan if fit.is_degenerate else 1),
        )
        for fit in fits
    ]
    _, fitted = curve_charts(study, smooth, weights, labels, f"{FITTED[options.fit]} ROC")
    panels = {
        title: (
            *fitted.panels.get(title, ()),
            *(replace(curve, is_points=True) for curve in curves),
        )
        for title, curves in empirical.panels.items()
    }
    return (
        replace(fitted, panels=panels, caption=f"{fitted.caption} Dots are the operating points."),
    )


def _views(tables: Tables, title: str, options: RocOptions) -> Iterator[TableView]:
    readers, points = tables["readers"], tables["points"]
    extra = {"se_delong": "DeLong SE", "empirical": "Empirical", **_PARAMETERS}
    fields = (
        MODALITY,
        READER,
        Field("estimate", "AUC"),
        Field("se", "SE"),
        interval_field(options.level),
        Field("d_a", "d_A", "two"),
        *(Field(column, heading) for column, heading in extra.items() if column in readers),
    )
    yield TableView(f"Each reader's {title}.", readers, fields, in_summary=True)
    if "rebinned" in tables:
        changes = (
            Field("original", "As scored"),
            Field("estimate", "Rebinned"),
            Field("loss", "Loss"),
        )
        yield TableView(
            "The empirical AUC on the coarser scale.",
            tables["rebinned"],
            (MODALITY, READER, *changes),
            True,
        )
    if points["threshold"].nunique() <= _MOST_SHOWN_THRESHOLDS:
        shown = points.assign(grade=points.get("grade", points["threshold"].map("{:g}".format)))
        fields = (
            MODALITY,
            READER,
            Field("grade", "Positive from", "text"),
            Field("fpf", "FPF", "percent"),
            Field("tpf", "TPF", "percent"),
        )
        yield TableView("Operating points.", shown, fields, in_summary=len(readers) == 1)
