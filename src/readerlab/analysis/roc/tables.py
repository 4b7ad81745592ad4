"""The tables of a `roc` result."""

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.tables import table_of
from readerlab.analysis.detection.inputs import RocStudy
from readerlab.analysis.roc.findings import RocFindings
from readerlab.core.result import Tables
from readerlab.numerics.inference.intervals import standard_errors
from readerlab.numerics.psychometric.curve import d_a
from readerlab.numerics.roc.curves import operating_points
from readerlab.numerics.roc.families import BINORMAL
from readerlab.numerics.roc.fit import RocFit
from readerlab.ratings.sheets.scores import grade_name


def tables(found: RocFindings) -> Tables:
    own = {"readers": _readers(found), "points": _points(found.study)}
    if found.rebinned:
        fine, coarse = found.empirical.estimate, found.rebinned.estimate
        own["rebinned"] = found.study.series_labels().assign(
            n_bins=found.n_bins, original=fine, estimate=coarse, loss=fine - coarse
        )
    return own | {"comparisons": table_of([])}


def _readers(found: RocFindings) -> pd.DataFrame:
    absent, present = found.empirical.class_totals
    table = found.study.series_labels(
        estimate=found.area,
        se=standard_errors(found.variance),
        low=found.limits[0],
        high=found.limits[1],
        variance=found.variance,
        d_a=np.where(found.is_degenerate, np.nan, d_a(found.area)),
        n_non_diseased=absent.astype(int),
        n_diseased=present.astype(int),
    )
    if found.fits:
        parameters = pd.DataFrame([_parameters(fit) for fit in found.fits])
        return table.assign(empirical=found.empirical.estimate).join(parameters)
    delong = found.delong_variance
    return table.assign(variance_delong=delong, se_delong=standard_errors(delong))


def _parameters(fit: RocFit) -> dict[str, float]:
    named = fit.family.named(*fit.parameters)
    if fit.family is BINORMAL:
        se_a, se_log_b = np.sqrt(np.diag(fit.covariance))
        named |= {"a_se": se_a, "b_se": named["b"] * se_log_b}
    shown = dict.fromkeys(named, np.nan) if fit.is_degenerate else named
    return {**shown, "loglik": fit.loglik, "degenerate": fit.is_degenerate}


def _points(study: RocStudy) -> pd.DataFrame:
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
