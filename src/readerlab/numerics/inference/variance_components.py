"""Variance components of a modality x reader table of figures, in their three other usual forms."""

from itertools import combinations

import numpy as np

from readerlab.numerics.arrays import FloatArray


def mean_squares(table: FloatArray, axes: str) -> dict[str, tuple[float, int]]:
    """A full factorial analysis of variance: each source's mean square and df."""
    sources = {}
    for size in range(1, table.ndim + 1):
        for chosen in combinations(range(table.ndim), size):
            effect = table
            for axis in range(table.ndim):
                mean = effect.mean(axis=axis, keepdims=True)
                effect = effect - mean if axis in chosen else mean
            df = int(np.prod([table.shape[axis] - 1 for axis in chosen]))
            squares = float(np.sum(effect**2)) * table.size / effect.size
            sources["".join(axes[axis] for axis in chosen)] = (squares / df if df else np.nan, df)
    return sources


def _mean_covariances(covariance: FloatArray, shape: tuple[int, ...]) -> list[float]:
    """Of a figure with itself; across modalities; across readers; across both."""
    modality, reader = (index[:, None] != index for index in np.indices(shape).reshape(2, -1))
    patterns = [(modality == m) & (reader == r) for r in (False, True) for m in (False, True)]
    return [float(covariance[pattern].mean()) if pattern.any() else np.nan for pattern in patterns]


def obuchowski_rockette(figures: FloatArray, covariance: FloatArray) -> dict[str, float]:
    """Unbiased, so Cov2 - Cov3 is not floored at zero here."""
    error, cov1, cov2, cov3 = _mean_covariances(covariance, figures.shape)
    squares = {source: square for source, (square, _) in mean_squares(figures, "TR").items()}
    reader = (squares["R"] - squares["TR"]) / len(figures) - cov1 + cov3
    if len(figures) == 1:
        reader = squares["R"] - error + cov2
    interaction = squares["TR"] - error + cov1 + cov2 - cov3
    return {
        "var_r": reader,
        "var_tr": interaction,
        "var_error": error,
        "cov1": cov1,
        "cov2": cov2,
        "cov3": cov3,
    }


def pseudovalues(figures: FloatArray, changes: FloatArray) -> FloatArray:
    """Modalities x readers x cases, centred on the figures themselves (Hillis and Berbaum)."""
    centred = changes - changes.mean(axis=1, keepdims=True)
    return (figures.reshape(-1, 1) - (changes.shape[1] - 1) * centred).reshape(*figures.shape, -1)


def dorfman_berbaum_metz(values: FloatArray) -> dict[str, float]:
    n_modalities, n_readers, n_cases = values.shape
    ms = {source: square for source, (square, _) in mean_squares(values, "TRC").items()}
    return {
        "var_r": (ms["R"] - ms["TR"] - ms["RC"] + ms["TRC"]) / (n_modalities * n_cases),
        "var_c": (ms["C"] - ms["TC"] - ms["RC"] + ms["TRC"]) / (n_modalities * n_readers),
        "var_tr": (ms["TR"] - ms["TRC"]) / n_cases,
        "var_tc": (ms["TC"] - ms["TRC"]) / n_readers,
        "var_rc": (ms["RC"] - ms["TRC"]) / n_modalities,
        "var_error": ms["TRC"],
    }


def beiden_wagner_campbell(draws: FloatArray) -> dict[str, float]:
    """From figures as draws of cases x modalities x readers.

    Their six bootstrap experiments are linear in the six components. Drawing one reader has a
    known mean, so that part needs no random numbers.
    """
    shape = draws.shape[1:]
    same, modalities, readers, both = _mean_covariances(
        np.atleast_2d(np.cov(draws.reshape(len(draws), -1).T)), shape
    )
    spread = np.atleast_2d(np.cov(draws.mean(axis=0), bias=True))
    own, shared = _mean_covariances(spread, (shape[0], 1))[:2]
    return {
        "var_r": shared,
        "var_c": both,
        "var_tr": own - shared,
        "var_tc": readers - both,
        "var_rc": modalities - both,
        "var_error": same - modalities - readers + both,
    }
