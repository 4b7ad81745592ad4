"""Binormal areas from one ordinal regression of all series, after Toledano and Gatsonis (1996).

Each series has its own cut-points and separation; the diseased cases' spread belongs to the
modality. The fit takes readings as independent, and a sandwich over cases gives the covariance.
"""

import numpy as np
from scipy.special import ndtr

from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.codes import equal_groups
from readerlab.numerics.links import LINKS, normal_density
from readerlab.numerics.ordinal.cumulative_link import Cuts, Evaluation, build_model
from readerlab.numerics.ordinal.newton import maximise
from readerlab.numerics.ordinal.rows import Rows
from readerlab.numerics.roc.readings import Readings, products

MOST_GRADES = 10


def _grades(ranks: IntArray) -> IntArray:
    """One series' ranks, joined if there are many."""
    return (
        equal_groups(np.bincount(ranks), MOST_GRADES)[ranks]
        if ranks.max() >= MOST_GRADES
        else ranks
    )


def ordinal_areas(readings: Readings, modality: IntArray) -> tuple[FloatArray, FloatArray]:
    """The areas and their covariance over cases. Every series needs two different scores."""
    link, series = LINKS["probit"], readings.series
    grade = np.concatenate([_grades(readings.ranks[s]) for s in readings.spans], dtype=np.intp)
    n_cuts = np.maximum.reduceat(grade, [span.start for span in readings.spans])
    # A series with fewer grades repeats its last cut-point, and its top grade moves to the top.
    own = (n_cuts.cumsum() - n_cuts)[:, None] + np.minimum(
        np.arange(n_cuts.max()), n_cuts[:, None] - 1
    )
    cuts = Cuts(np.eye(n_cuts.sum())[own], series)
    start = np.concatenate(
        [link.quantile(np.bincount(grade[s]).cumsum()[:-1] / len(grade[s])) for s in readings.spans]
    )
    grade = np.where(grade == n_cuts[series], n_cuts.max(), grade)
    separation = Rows.indicator(np.where(readings.is_diseased, series, -1), readings.n_series)
    spread = Rows.indicator(
        np.where(readings.is_diseased, modality[series], -1), modality.max() + 1
    )
    location_only = maximise(
        build_model(link, grade, cuts, separation), np.r_[start, np.zeros(readings.n_series)]
    )
    model = build_model(link, grade, cuts, separation, log_scale=spread)
    fit = maximise(model, np.insert(location_only.parameters, len(start), np.zeros(spread.width)))

    _, scales, shifts, _ = model.spans
    sd, mean = np.exp(fit.parameters[scales])[modality], fit.parameters[shifts]
    z = mean / np.hypot(1, sd)
    density = normal_density(z)
    slopes = np.zeros((readings.n_series, model.n_parameters))
    slopes[:, shifts] = np.diag(density / np.hypot(1, sd))
    slopes[np.arange(len(z)), scales.start + modality] = -density * z * sd**2 / (1 + sd**2)
    at = Evaluation(model, fit.parameters)
    influence = np.array(
        [
            np.bincount(readings.case, at.row_slopes(at.information.solve(slope)), readings.n_cases)
            for slope in slopes
        ]
    )
    return ndtr(z), products(influence) * readings.n_cases / (readings.n_cases - 2)
