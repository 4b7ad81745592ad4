"""The tables of a VGC result.

The area under the visual grading characteristic curve (Båth and Månsson 2007) is an AUC,
with the two conditions as the classes.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.common.clusters import FEW_CLUSTERS
from readerlab.analysis.comparing.comparisons import (
    choose_references,
    comparisons_table,
    level_pairs,
    spoken,
    versus,
)
from readerlab.analysis.vgc.inputs import VgcStudy
from readerlab.analysis.vgc.options import VgcOptions
from readerlab.analysis.vgr.permutation import fallback_p, rank_summaries
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.phrases import listed
from readerlab.numerics.agreement import svensson
from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.codes import combined_codes
from readerlab.numerics.inference.intervals import ZERO_VARIANCE, Estimate, holm
from readerlab.numerics.inference.pooling import FEW_READERS, Panel, pool
from readerlab.numerics.roc.figures_of_merit import Figure, Wilcoxon
from readerlab.numerics.roc.readings import Readings
from readerlab.numerics.roc.resampling import redrawn_figures, strata, times_drawn

_MOST_SVENSSON_GRADES = 21
_PAIR = ["factor", "level", "reference"]


def vgc_tables(study: VgcStudy, options: VgcOptions) -> dict[str, pd.DataFrame]:
    names = list(study.condition.categories)
    reference = choose_references(options.reference, {study.factor: names})[study.factor]
    comparisons: list[dict[str, Any]] = []
    these_readers: list[dict[str, Any]] = []
    readers: list[tuple[Any, ...]] = []
    points: list[tuple[Any, ...]] = []
    changes: list[tuple[Any, ...]] = []
    pairs = level_pairs(len(names), reference)
    for level, base in pairs:
        pair = (study.factor, names[level], names[base])
        grades, cluster, reader_names = study.paired(base, level)
        row: dict[str, Any] = {
            **dict(zip(_PAIR, pair, strict=True)),
            "n_readers": len(reader_names),
            "guarded": False,
            "permuted": False,
        }
        comparisons.append(row)
        these_readers.append(own := dict(row))
        if not reader_names:
            continue
        figure: Figure = Wilcoxon(readings_of(grades, cluster))
        if options.fit == "binormal":
            figure = _fitted(figure.readings, reader_names, versus(*pair), len(pairs), options)
        for each, found in zip((row, own), in_both_scopes(figure, options), strict=True):
            each |= found
        variances = np.diag(figure.jackknife_covariance).clip(0)
        for name, area, variance, shares in zip(
            reader_names, figure.estimate, variances, _at_least(grades), strict=True
        ):
            readers.append((*pair, name, area, np.sqrt(variance)))
            points += [
                (*pair, name, *point) for point in zip(study.grades.names, *shares, strict=False)
            ]
        changes += [(*pair, *change) for change in _svensson(grades, reader_names)]
    codes, scores = study.condition.codes, study.ratings.scores
    return {
        "comparisons": _one_family(comparisons),
        "these_readers": _one_family(these_readers),
        "readers": pd.DataFrame(readers, columns=[*_PAIR, "reader", "estimate", "se"]),
        "points": pd.DataFrame(
            points, columns=[*_PAIR, "reader", "at_least", "reference_share", "level_share"]
        ),
        "svensson": pd.DataFrame(
            changes,
            columns=[*_PAIR, "reader", "n", "pa", "rp", "rp_se", "rc", "rc_se", "rv", "rv_se"],
        ),
        "mean_scores": pd.DataFrame(
            {
                "factor": study.factor,
                "level": names,
                "n": np.bincount(codes),
                "mean": np.bincount(codes, scores) / np.bincount(codes),
            }
        ),
    }


def _one_family(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = comparisons_table(rows, ["n_readers", "guarded", "permuted"])
    return table.assign(p_adjusted=holm(table["p"].to_numpy()))


def in_both_scopes(figure: Figure, options: VgcOptions) -> Iterator[dict[str, Any]]:
    """As the options say, and then for these readers. An area that never varies has no interval,
    and gets its p-value by permutation."""
    readings, test = figure.readings, partial(_by_pooling, figure)
    if options.method == "bootstrap":
        groups = strata(readings.case, 1 * readings.is_diseased)
        drawn = redrawn_figures(figure, groups, options.resamples, options.seed)
        test = partial(_by_bootstrap, figure.estimate, drawn)
    for scope in (options, replace(options, fixed="readers")):
        row = test(scope)
        if np.isnan(row.get("p", np.nan)):
            ranks = rank_summaries(
                readings.case, readings.series, readings.is_diseased, readings.score
            )
            row |= {"p": fallback_p(ranks, options.seed), "permuted": True}
        yield row


def readings_of(grades: IntArray, cluster: IntArray) -> Readings:
    reader, side, case = np.nonzero(grades.swapaxes(0, 1) >= 0)
    unit, scores = combined_codes([cluster[case]], len(case)), grades[side, reader, case] * 1.0
    shape = grades.shape[1], int(unit.max()) + 1
    return Readings(reader, unit, scores, side == 1, np.ones(len(case)), *shape)


def _fitted(
    readings: Readings, readers: list[str], pair: str, n_pairs: int, options: VgcOptions
) -> Figure:
    from readerlab.numerics.roc.families import BINORMAL
    from readerlab.numerics.roc.fit import MAX_REFITS, FittedArea

    figure = FittedArea(readings, BINORMAL)
    if lacking := [
        name for name, fit in zip(readers, figure.fits, strict=True) if fit.is_degenerate
    ]:
        raise AnalysisError(
            f"For {pair}, the scores of {listed(spoken('reader', name) for name in lacking)} "
            "determine no binormal curve: they take too few grades, or hardly overlap. Leave out "
            "--fit."
        )
    n_draws = options.resamples * (options.method == "bootstrap")
    if (n_refits := n_pairs * (figure.n_refits() + len(readers) * n_draws)) > MAX_REFITS:
        raise OptionError(
            f"--fit binormal would take about {n_refits:,} refits, and the limit is "
            f"{MAX_REFITS:,}. Leave it out, or compare fewer conditions."
        )
    return figure


def _at_least(grades: IntArray) -> FloatArray:
    """(readers, 2, grades): the share of readings at or above each grade."""
    counts = np.transpose([(grades >= each).sum(axis=2) for each in range(grades.max() + 1)])
    return counts / counts[..., :1]


def _by_pooling(figure: Figure, options: VgcOptions) -> dict[str, float]:
    areas, covariance = figure.estimate, figure.jackknife_covariance
    n_readers, case_df = len(areas), max(figure.readings.n_cases - 1, 1)
    is_guarded = False
    if options.fixed or n_readers == 1:
        estimate = Estimate(areas.mean() - 0.5, covariance.mean(), case_df)
    else:
        panel = Panel.of_one_group(np.full(n_readers, 1 / n_readers))
        pooled = pool(areas / n_readers, covariance / n_readers**2, panel)
        has_few = n_readers <= FEW_READERS or figure.readings.n_cases < FEW_CLUSTERS
        is_guarded = (
            has_few or bool(options.cluster) or pooled.variance <= ZERO_VARIANCE < covariance.mean()
        )
        spread = pooled.guarded(case_df) if is_guarded else (pooled.variance, pooled.hillis_df)
        estimate = Estimate(areas.mean() - 0.5, *spread)
    row = estimate.summary(options.level) | {"guarded": is_guarded}
    return row | {
        name: float(np.clip(row[name] + 0.5, 0, 1)) for name in ("estimate", "low", "high")
    }


def _by_bootstrap(areas: FloatArray, drawn: FloatArray, options: VgcOptions) -> dict[str, float]:
    """A percentile interval, and the p-value at which it would just reach 0.5.

    Cases with both images, or with either alone, are drawn separately.
    """
    rng = np.random.default_rng(options.seed)
    weights = np.isfinite(drawn) * 1
    if not options.fixed:
        weights *= [times_drawn([np.arange(len(areas))], rng) for _ in drawn]
    usable = weights.any(axis=1)
    draws = np.average(np.nan_to_num(drawn[usable]), axis=1, weights=weights[usable])
    if draws.var() <= ZERO_VARIANCE:
        return {"estimate": areas.mean()}
    low, high = np.quantile(draws, [(1 - options.level) / 2, (1 + options.level) / 2])
    beyond = min((draws <= 0.5 + 1e-12).sum(), (draws >= 0.5 - 1e-12).sum())
    p = min(1.0, 2 * (beyond + 1) / (len(draws) + 1))
    return {"estimate": areas.mean(), "se": draws.std(ddof=1), "low": low, "high": high, "p": p}


def _svensson(grades: IntArray, readers: list[str]) -> Iterator[tuple[Any, ...]]:
    n_grades = int(grades.max()) + 1
    for name, reference, test in zip(readers, *grades, strict=True):
        both = (reference >= 0) & (test >= 0)
        if both.sum() > 1 and n_grades <= _MOST_SVENSSON_GRADES:
            table = (
                np.bincount(reference[both] * n_grades + test[both], minlength=n_grades**2).reshape(
                    n_grades, -1
                )
                * 1.0
            )
            found = np.c_[svensson.measures(table), svensson.jackknife_errors(table)]
            yield name, int(both.sum()), found[0, 0], *found[1:].ravel()
