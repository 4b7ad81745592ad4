"""The tables of a `roc` result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from readerlab.analysis.detection.inputs import RocStudy
from readerlab.analysis.detection.metrics import score_value
from readerlab.analysis.roc.options import RocOptions
from readerlab.core.errors import OptionError
from readerlab.core.options import split_names
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.inference.intervals import ZERO_VARIANCE, Estimate, standard_errors
from readerlab.numerics.inference.score_limits import AREA, BoundedFigure, Share, case_df
from readerlab.numerics.psychometric.curve import d_a
from readerlab.numerics.roc.curves import operating_points
from readerlab.numerics.roc.families import BINORMAL
from readerlab.numerics.roc.figures_of_merit import Wilcoxon
from readerlab.numerics.roc.fit import RocFit
from readerlab.ratings.sheets.cells import cell_text
from readerlab.ratings.sheets.scores import grade_name


def readers_table(study: RocStudy, fits: list[RocFit], options: RocOptions) -> pd.DataFrame:
    """`estimate` is the fitted area if there are `fits`, and else the empirical one."""
    empirical = Wilcoxon(study.readings)
    absent, present = empirical.class_totals
    delong = np.where(np.minimum(absent, present) > 1, np.diag(empirical.delong_covariance), np.nan)
    variance = (
        delong if study.readings.has_clusters else np.diag(empirical.case_sums.unbiased_covariance)
    )
    area, columns = (
        empirical.estimate,
        {"variance_delong": delong, "se_delong": standard_errors(delong)},
    )
    if fits:
        # A degenerate proper or contaminated fit still has an area, as the limit of its curves.
        is_blank = np.array([fit.is_degenerate and fit.family is BINORMAL for fit in fits])
        area = np.where(is_blank, np.nan, [fit.area for fit in fits])
        variance = np.array([fit.area_variance for fit in fits])
        parameters = pd.DataFrame([_parameters(fit) for fit in fits])
        columns = {"empirical": empirical.estimate, **parameters.to_dict("series")}  # type: ignore[dict-item]
    low, high = np.clip(_limits(study, area, variance, options), 0, 1)
    return study.series_labels().assign(
        estimate=area,
        se=standard_errors(variance),
        low=low,
        high=high,
        variance=variance,
        d_a=np.where([fit.is_degenerate for fit in fits] or False, np.nan, d_a(area)),
        n_non_diseased=absent.astype(int),
        n_diseased=present.astype(int),
        **columns,
    )


def _limits(
    study: RocStudy, areas: FloatArray, variances: FloatArray, options: RocOptions
) -> FloatArray:
    """The lower limits and the upper ones."""
    readings, limits = study.readings, []
    in_class = (~readings.is_diseased, readings.is_diseased)
    counts = np.column_stack([(readings.matrix(kind) > 0).sum(axis=1) for kind in in_class])
    for area, variance, weights in zip(areas, variances, 1 / counts, strict=True):
        found, share = Estimate(area, variance), Share(area, max(variance, 0), weights.max(), AREA)
        is_perfect = share.is_at_bound and not np.isnan(variance)
        if not options.symmetric and (variance > ZERO_VARIANCE or is_perfect):
            found = BoundedFigure(area, variance, case_df(weights), share=share)
        limits.append(found.limits(options.level))
    return np.array(limits).T


def _parameters(fit: RocFit) -> dict[str, float]:
    named = fit.family.named(*fit.parameters)
    if fit.family is BINORMAL:
        se_a, se_log_b = np.sqrt(np.diag(fit.covariance))
        named |= {"a_se": se_a, "b_se": named["b"] * se_log_b}
    shown = dict.fromkeys(named, np.nan) if fit.is_degenerate else named
    return {**shown, "loglik": fit.loglik, "degenerate": fit.is_degenerate}


def points_table(study: RocStudy) -> pd.DataFrame:
    """A reading is positive at a threshold if its score is that or more suspicious."""
    readings, sign = study.readings, study.options.sign
    points = [
        np.array(operating_points(readings.score[s], readings.is_diseased[s]))[:, 1:]
        for s in readings.spans
    ]
    series = np.repeat(np.arange(len(points)), [each.shape[1] for each in points])
    threshold, fpf, tpf = np.hstack(points)
    table = study.series_labels().iloc[series].assign(threshold=sign * threshold, fpf=fpf, tpf=tpf)
    scale = study.ratings.scale
    if scale and scale.words:
        table["grade"] = [grade_name(score, scale) for score in table["threshold"]]
    return table.reset_index(drop=True)


def rebinned_table(study: RocStudy, options: RocOptions) -> pd.DataFrame:
    """The empirical AUC on a coarser scale: equal steps, or steps from the given scores."""
    ratings, readings = study.ratings, study.readings
    scores = readings.score * options.sign
    is_scored, items = np.isfinite(scores), split_names(options.bins)
    if len(items) == 1:
        if not (items[0].isdecimal() and 2 <= int(items[0]) <= 1000):
            raise OptionError(
                "--bins takes a number of steps from 2 to 1,000, or the scores at which steps "
                "start, such as 20,40,60,80."
            )
        ends = (
            (ratings.scale.low, ratings.scale.high)
            if ratings.scale
            else (scores[is_scored].min(), scores[is_scored].max())
        )
        edges = np.linspace(ends[0], ends[1], int(items[0]) + 1)[1:-1]
    else:
        edges = np.unique([score_value(cell_text(item), ratings, "--bins") for item in items])
    step = np.searchsorted(edges, scores, side="right") * float(options.sign)
    step[~is_scored] = -np.inf  # an unmarked case stays below every step
    fine, coarse = Wilcoxon(readings).estimate, Wilcoxon(replace(readings, score=step)).estimate
    return study.series_labels().assign(
        n_bins=len(np.unique(step[is_scored])), original=fine, estimate=coarse, loss=fine - coarse
    )
