"""What a reader of an MRMC result needs to know in order to read it rightly."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.common.clusters import few_cluster_notes
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.detection.cautions import (
    degenerate_note,
    direction_notes,
    name,
    series_names,
)
from readerlab.analysis.mrmc.conclusion import fallback_title
from readerlab.analysis.mrmc.methods import Method
from readerlab.analysis.mrmc.safeguards import SafeguardedOneShot
from readerlab.core.phrases import listed, p_statement, significant
from readerlab.core.result import Note, Tables
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference.intervals import ZERO_VARIANCE
from readerlab.numerics.roc.curves import has_inner_point, operating_points

_NEAR_BOUND = 0.9


def notes(method: Method, tables: Tables) -> Iterator[Note]:
    yield from variance_notes(method, tables["modalities"], tables["comparisons"])
    yield from direction_notes(method.study, tables["readers"])
    yield from _sample_notes(method, tables)
    yield from _metric_notes(method)
    if not method.is_default:
        yield from _symmetric_notes(method, tables["modalities"])
    if flat := series_names(tables["readers"][tables["readers"]["se"].isna()]):
        yield Note(
            "no_reader_se",
            f"There is no standard error for {listed(flat)}: a class has one case only, or the "
            "variance estimate is not positive, as when every answer is right or all scores are "
            "alike.",
        )
    if "moments" in tables and tables["moments"]["estimate"].isna().any():
        yield Note(
            "absent_moments",
            "Some one-shot moments, and the components made from them, are blank because their "
            "pattern of shared readers and cases does not occur in this design. They have no "
            "weight in the variance.",
        )
    if "subgroups" in tables:
        yield Note(
            "subgroups",
            "That a difference is significant in one subgroup and not in another does not show "
            "that the subgroups differ.",
        )


def _symmetric_notes(method: Method, modalities: pd.DataFrame) -> Iterator[Note]:
    largest = method.study.metric.largest
    if ((modalities["low"] == 0) | (modalities["high"] == largest)).any():
        yield Note("interval_cut", f"An interval was cut off at 0 or {largest:g}.")
    if (modalities["estimate"] > _NEAR_BOUND * largest).any():
        yield Note(
            "symmetric_limits",
            f"These limits are symmetric. This near to {largest:g} they miss the "
            "truth too often, and show non-inferiority too easily. The default's do not.",
            caution=bool(method.options.margin),
        )


def _sample_notes(method: Method, tables: Tables) -> Iterator[Note]:
    modalities, options, readings = tables["modalities"], method.options, method.study.readings
    lone = [name(label) for label in modalities["modality"][modalities["n_readers"] == 1]]
    if lone and not options.standalone:
        yield Note(
            "one_reader",
            f"There is one reader for {listed(lone)}, so the intervals allow for new cases but "
            "not for another reader there.",
            caution=len(method.study.readers) > 1,
        )
    if 2 in method.averages.n_readers and options.fixed != "readers":
        yield Note(
            "few_readers",
            "Two readers say little about how readers vary, so the intervals are rough.",
            True,
        )
    if readings.has_clusters and options.fixed != "cases":
        yield from few_cluster_notes(readings.n_cases, is_allowed_for=method.is_default)
    if method.name == "bootstrap":
        yield Note(
            "bootstrap",
            "The bootstrap counts the readers' own noise more than once, so its intervals are "
            "too wide when readers agree, and too narrow when few readers differ much.",
        )


def _are_calls(scores: FloatArray) -> bool:
    return bool(((scores == scores.min()) | (scores == scores.max())).all())


def _metric_notes(method: Method) -> Iterator[Note]:
    metric, options, readings = method.study.metric, method.options, method.study.readings
    if options.metric is None and metric.name != "auc":
        yield Note(
            "metric_picked",
            f"The {metric.title} was picked to suit the data. Choose another with --metric.",
        )
    if options.metric is None and metric.name == "auc" and _are_calls(readings.score):
        yield Note(
            "calls",
            "The scores are yes/no calls, so this AUC is only the mean of sensitivity and "
            "specificity. Report those, from --metric sensitivity and --metric specificity.",
            caution=True,
        )
    if metric.name == "pooled":
        yield Note(
            "pooled_scores",
            "The pooled AUC compares one reader's scores with another's. Readers use the scale "
            "differently, so it estimates something else than the readers' mean AUC, and is "
            "usually lower.",
            caution=True,
        )
    if options.weights == "optimal":
        yield Note(
            "estimated_weights",
            "The weights were estimated from these data, which adds a little variance that the "
            "interval omits.",
        )
    if metric.name in {"proper", "cbm"}:
        is_degenerate = [fit.is_degenerate for fit in method.averages.figure.fits]  # type: ignore[attr-defined]
    elif method.name == "ordinal":
        points = (
            operating_points(readings.score[s], readings.is_diseased[s]) for s in readings.spans
        )
        is_degenerate = [not has_inner_point(fpf, tpf) for _, fpf, tpf in points]
    else:
        return
    if degenerate := series_names(method.study.series_labels()[is_degenerate]):
        yield degenerate_note(degenerate)


def variance_notes(
    method: Method, modalities: pd.DataFrame, comparisons: pd.DataFrame, where: str = ""
) -> Iterator[Note]:
    title = method.study.metric.title
    rows: list[tuple[str, Any]] = [
        *((f"the {title} of {name(row.modality)}{where}", row) for row in records(modalities)),
        *(
            (f"the difference between {name(row.level)} and {name(row.reference)}{where}", row)
            for row in records(comparisons)
        ),
    ]
    for subject, row in rows:
        if getattr(row, "one_shot_variance", 0) < -ZERO_VARIANCE:
            outcome = (
                f"The {fallback_title(method)} test is reported instead."
                if row.method == "or"
                else "It gives no interval or p-value; --method or does."
            )
            yield Note(
                "negative_variance",
                f"The one-shot variance of {subject} is negative "
                f"({significant(row.one_shot_variance)}), as an unbiased estimate can be when the "
                f"true variance is small. {outcome}",
                caution=True,
            )
        elif np.isnan(row.low):
            reason = (
                "it needs at least two diseased and two non-diseased cases"
                if np.isnan(row.variance)
                else "it did not vary at all over readers and cases"
            )
            yield Note("no_variance", f"There is no interval for {subject}: {reason}.", True)
        elif row.method != method.name and not np.isnan(row.se):
            yield Note(
                "unsteady_variance",
                f"The one-shot variance of {subject} ({significant(row.one_shot_variance)}) is "
                "far from the Obuchowski-Rockette-Hillis one, as happens with few cases, or when "
                "readings are missing unevenly. The latter is steadier, and is reported instead.",
            )
        elif isinstance(method, SafeguardedOneShot) and hasattr(row, "p"):
            yield from _disagreement(method, subject, row)


def _disagreement(method: SafeguardedOneShot, subject: str, row: Any) -> Iterator[Note]:
    names, alpha = method.study.modalities, 1 - method.options.level
    other = method.fallback.estimate({names.index(row.level): 1, names.index(row.reference): -1}).p
    if (other < alpha) != (row.p < alpha):
        yield Note(
            "methods_disagree",
            f"For {subject}, the one-shot test gives {p_statement(row.p)} but the "
            f"Obuchowski-Rockette-Hillis test gives {p_statement(other)}. Treat the finding as "
            "borderline.",
            caution=row.p_adjusted < alpha or row.p_adjusted == row.p,
        )
