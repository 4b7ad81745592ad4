"""The figures of merit: what each needs, how it is computed, and what it is called."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from readerlab.analysis.common.references import cite
from readerlab.analysis.detection.items import localized_column, region_column
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.core.charts import Band
from readerlab.core.errors import OptionError
from readerlab.core.mentions import mention
from readerlab.core.phrases import listed, quoted, when
from readerlab.numerics.inference.score_limits import AREA, PART_OF_CURVE, PROPORTION, Kind
from readerlab.numerics.roc.curves import CurveFigure
from readerlab.numerics.roc.figures_of_merit import Figure, Proportion, Wilcoxon
from readerlab.numerics.roc.readings import Readings
from readerlab.ratings.sheets.cells import cell_text, number
from readerlab.ratings.sheets.roles import name_key
from readerlab.ratings.sheets.scores import grade_name
from readerlab.ratings.table import Ratings

MARKED = ("wafroc", "afroc", "wafroc1", "afroc1", "highest")
FITTED = {"binormal": "binormal", "proper": "proper binormal", "cbm": "contaminated binormal"}

_AREAS = {
    "auc": (
        "AUC",
        "the empirical area under the ROC curve (AUC), with ties counted as one half "
        f"{cite('bamber')}",
    ),
    "pooled": ("pooled AUC", "the empirical AUC of all readers' scores pooled into one curve"),
    "roi": (
        "ROI AUC",
        "the empirical AUC over regions of interest (ROI), with cases as the sampled units",
    ),
    "lroc": ("LROC area", "the area under the empirical localisation ROC (LROC) curve"),
    "wafroc": (
        "wAFROC area",
        "the area under the weighted alternative free-response ROC (wAFROC) curve",
    ),
    "afroc": ("AFROC area", "the area under the alternative free-response ROC (AFROC) curve"),
    "wafroc1": (
        "wAFROC1 area",
        "the area under the weighted AFROC curve with false marks from all cases (wAFROC1)",
    ),
    "afroc1": (
        "AFROC1 area",
        "the area under the AFROC curve with false marks from all cases (AFROC1)",
    ),
    "highest": ("highest-rating AUC", "the empirical AUC of each case's most suspicious mark"),
}
# Which of these options each metric takes.
_SETTINGS = {
    "pauc": {"specificity", "sensitivity", "standardise"},
    "sensitivity": {"threshold", "specificity"},
    "specificity": {"threshold", "sensitivity"},
    "lroc": {"specificity"},
    "pcl": {"specificity"},
    **{name: {"radius", "listed_reads"} for name in MARKED},
}


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    definition: str
    figure: Callable[[Readings], Figure]
    needs: Literal["both", "diseased", "non-diseased"] = "both"
    largest: float = 1.0
    band: Band | None = None  # the part of the ROC square that a partial area covers
    kind: Kind = AREA  # how it varies near its bounds


def metric_name(ratings: Ratings, options: MrmcOptions) -> str:
    """The one asked for, or else the one that the columns call for."""
    lesions = ratings.sheet.lesions
    name: str | None = options.metric
    if options.method == "ordinal" and name in {None, "auc"}:
        name = "binormal"
    if name is None and lesions is not None:
        column = lesions.column("lesion", "lesion id")
        has_normals = column and lesions.cells[column].map(cell_text).isin(["", "0"]).any()
        name = "wafroc" if has_normals else "wafroc1"
    elif name is None and name_key(ratings.roles["score"]) == "correct":
        name = "pc"
    elif name is None:
        name = "lroc" if localized_column(ratings) else "roi" if region_column(ratings) else "auc"
    if (name in MARKED) != (lesions is not None):
        raise OptionError(
            f"--metric {name} needs marks, and --lesions with a file of case and lesion."
            if name in MARKED
            else f"These ratings are marks, so --metric must be {listed(MARKED, 'or')}."
        )
    for option in set().union(*_SETTINGS.values()) - _SETTINGS.get(name, set()):
        if getattr(options, option) != getattr(MrmcOptions, option):
            takers = listed((metric for metric, own in _SETTINGS.items() if option in own), "or")
            raise OptionError(
                f"{mention(option)} is for --metric {takers}, and the metric is {name}."
            )
    return name


def build_metric(name: str, ratings: Ratings, options: MrmcOptions) -> Metric:
    if name in FITTED:
        from readerlab.numerics.roc.families import FAMILIES
        from readerlab.numerics.roc.fit import FittedArea

        definition = (
            f"the area under a {FITTED[name]} ROC curve, fitted to each reader by maximum "
            f"likelihood {cite(name)}"
        )
        return Metric(
            name,
            f"{FITTED[name]} AUC",
            definition,
            lambda r: FittedArea(r, FAMILIES[name]),
        )
    if name == "pc":
        if not np.isin(ratings.scores, (0, 1)).all() or options.direction:
            raise OptionError(
                "--metric pc needs a 'correct' column, or scores, of 1 and 0, and takes no "
                "--direction."
            )
        definition = "the proportion of correct choices"
        return Metric(
            name, "proportion correct", definition, Proportion, "diseased", kind=PROPORTION
        )
    if name == "pauc" or (name == "lroc" and options.specificity is not None):
        return _partial_area(name, options)
    if (
        name in {"sensitivity", "specificity"}
        and options.sensitivity is options.specificity is None
    ):
        return _at_threshold(name, ratings, options)
    if name in {"sensitivity", "specificity", "pcl"}:
        return _at_fixed_value(name, options)
    return Metric(name, *_AREAS[name], Wilcoxon)


def _fractions(option: str, options: MrmcOptions) -> list[float]:
    given = str(getattr(options, option))
    values = [number(part.strip()) for part in re.split(r"\.\.|[-–:,]", given.strip("()[]"))]
    if (
        len(values) > 2
        or not all(0 <= value <= 1 for value in values)
        or values != sorted(set(values))
    ):
        raise OptionError(
            f"{mention(option)} cannot be {quoted(given)}. Give a share such as 0.8, or a "
            "range such as 0.8-0.95."
        )
    return values


def _mirrored(readings: Readings) -> Readings:
    """With the classes exchanged, the curve is specificity against 1 - sensitivity."""
    return replace(readings, score=-readings.score, is_diseased=~readings.is_diseased)


def _partial_area(name: str, options: MrmcOptions) -> Metric:
    if (options.specificity is None) == (options.sensitivity is None):
        raise OptionError(
            "--metric pauc needs either --specificity or --sensitivity, such as 0.8 for 0.8 to 1."
        )
    axis = "specificity" if options.sensitivity is None else "sensitivity"
    low, high, *_ = *_fractions(axis, options), 1.0
    if low == high:
        raise OptionError(f"--{axis} must be below 1 for a partial area.")
    width, by_chance = high - low, ((1 - low) ** 2 - (1 - high) ** 2) / 2
    scale = 0.5 / (width - by_chance) if options.standardise else 1.0
    offset = 0.5 - scale * by_chance if options.standardise else 0.0

    def figure(readings: Readings) -> Figure:
        turned = readings if axis == "specificity" else _mirrored(readings)
        return CurveFigure(turned, "area", (1 - high, 1 - low), scale, offset)

    title = when(options.standardise, "standardised ") + (
        "partial AUC" if name == "pauc" else "partial LROC area"
    )
    definition = (
        f"the area under the empirical {'ROC' if name == 'pauc' else 'LROC'} curve for {axis} "
        f"from {low:g} to {high:g}"
        + when(options.standardise, f", standardised so that chance is 0.5 {cite('mcclish')}")
    )
    return Metric(
        name,
        f"{title} ({axis} {low:g} to {high:g})",
        definition,
        figure,
        largest=offset + scale * width,
        band=Band("x", 1 - high, 1 - low) if axis == "specificity" else Band("y", low, high),
        kind=PART_OF_CURVE,
    )


def _at_fixed_value(name: str, options: MrmcOptions) -> Metric:
    axis = "sensitivity" if name == "specificity" else "specificity"
    if (
        getattr(options, axis) is None
        or options.threshold is not None
        or len(values := _fractions(axis, options)) > 1
    ):
        raise OptionError(
            f"--metric {name} needs one --{axis}, such as "
            f"0.8{when(name != 'pcl', ', or else a --threshold')}."
        )

    def figure(readings: Readings) -> Figure:
        turned = _mirrored(readings) if name == "specificity" else readings
        return CurveFigure(turned, "height", (0, 1 - values[0]))

    title = f"{'proportion correctly localised' if name == 'pcl' else name} at {axis} {values[0]:g}"
    definition = f"the {title}, interpolated on each reader's empirical curve"
    return Metric(name, title, definition, figure, kind=PART_OF_CURVE)


def score_value(text: str, ratings: Ratings, option: str) -> float:
    words = [word.casefold() for word in ratings.scale.words] if ratings.scale else []
    value = (
        words.index(text.casefold()) + 1.0
        if text.casefold() in words
        else np.nan
        if words
        else number(text)
    )
    if np.isnan(value):
        raise OptionError(f"{option} {quoted(text)} is not a score of these ratings.")
    return value


def _at_threshold(name: str, ratings: Ratings, options: MrmcOptions) -> Metric:
    sign, scores = options.sign, np.unique(ratings.scores)
    if options.threshold is None and len(scores) != 2:
        raise OptionError(
            f"--metric {name} needs --threshold, the score from which a reading is positive, or "
            f"--{'specificity' if name == 'sensitivity' else 'sensitivity'}."
        )
    text = (
        grade_name(scores[::sign][-1], ratings.scale)
        if options.threshold is None
        else cell_text(options.threshold)
    )
    threshold, wants_disease = (
        sign * score_value(text, ratings, "--threshold"),
        name == "sensitivity",
    )

    ends = (ratings.scale.low, ratings.scale.high) if ratings.scale else (scores[0], scores[-1])
    if not ends[0] <= sign * threshold <= ends[1]:
        raise OptionError(
            f"--threshold {text} is outside the scores, which run from {ends[0]:g} to {ends[1]:g}. "
            "If the scale is longer, give it in --scale."
        )

    def figure(readings: Readings) -> Figure:
        is_right = (readings.score >= threshold) == wants_disease
        return Proportion(
            replace(readings, score=is_right * 1.0).keeping(readings.is_diseased == wants_disease)
        )

    definition = f"{name}, with a score of {text} or {'more' if sign > 0 else 'less'} as positive"
    return Metric(
        name,
        name,
        definition,
        figure,
        "diseased" if wants_disease else "non-diseased",
        kind=PROPORTION,
    )
