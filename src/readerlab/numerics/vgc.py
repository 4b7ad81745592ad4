"""The area under the visual grading characteristic (VGC) curve (Båth and Månsson 2007).

It is the chance that a test image is graded above a reference image, ties counting half. Grades
come as (2, readers, cases): the reference, then the test, with -1 where there is no reading.
"""

import numpy as np

from readerlab.numerics.arrays import FloatArray, IntArray

_BATCH_CELLS = 2_000_000


def histograms(grades: IntArray) -> FloatArray:
    """(2, readers, grades)."""
    width = int(grades.max()) + 2
    row = np.arange(grades.shape[0] * grades.shape[1]).reshape(*grades.shape[:2], 1)
    counts = np.bincount((row * width + grades + 1).ravel(), minlength=row.size * width)
    return counts.reshape(*grades.shape[:2], width)[..., 1:].astype(float)


def area(reference: FloatArray, test: FloatArray) -> FloatArray:
    """From counts along the last axis; NaN where either has none."""
    wins = (test * (reference.cumsum(axis=-1) - reference / 2)).sum(axis=-1)
    pairs = reference.sum(axis=-1) * test.sum(axis=-1)
    return np.divide(wins, pairs, out=np.full(wins.shape, np.nan), where=pairs > 0)


def jackknife_covariance(grades: IntArray) -> FloatArray:
    """Of the readers' areas, leaving out both images of one case at a time."""
    reference, test = histograms(grades)
    has_reference, has_test = grades >= 0
    as_test = np.take_along_axis(reference.cumsum(axis=1) - reference / 2, grades[1], axis=1)
    as_reference = np.take_along_axis(
        test[:, ::-1].cumsum(axis=1)[:, ::-1] - test / 2, grades[0], axis=1
    )
    own_pair = (np.sign(grades[1] - grades[0]) + 1) / 2 * has_reference * has_test
    n_reference, n_test = reference.sum(axis=1)[:, None], test.sum(axis=1)[:, None]
    wins = area(reference, test)[:, None] * n_reference * n_test
    left = wins - as_test * has_test - as_reference * has_reference + own_pair
    without = left / ((n_reference - has_reference) * (n_test - has_test))
    without -= without.mean(axis=1, keepdims=True)
    return without @ without.T * (1 - 1 / grades.shape[2])


def bootstrap(
    grades: IntArray, n_resamples: int, draw_readers: bool, rng: np.random.Generator
) -> FloatArray:
    """Reader-averaged areas. Cases with both images, or with either alone, are drawn separately."""
    _, n_readers, n_cases = grades.shape
    kind = np.dot([1, 2], (grades >= 0).any(axis=1))
    indicator = (grades.transpose(2, 0, 1)[..., None] == np.arange(grades.max() + 1)).astype(
        np.float32
    )
    batch = max(1, _BATCH_CELLS // max(n_cases, indicator[0].size))
    means = []
    for start in range(0, n_resamples, batch):
        size = min(batch, n_resamples - start)
        times = np.zeros((size, n_cases), dtype=np.float32)
        for members in (kind == each for each in np.unique(kind)):
            times[:, members] = _draw_counts(int(members.sum()), size, rng)
        counts = np.tensordot(times, indicator, 1).astype(float)
        areas = area(counts[:, 0], counts[:, 1])
        weights = np.isfinite(areas) * (_draw_counts(n_readers, size, rng) if draw_readers else 1)
        usable = weights.any(axis=1)
        means.append(
            (np.nan_to_num(areas) * weights).sum(axis=1)[usable] / weights.sum(axis=1)[usable]
        )
    return np.concatenate(means)


def _draw_counts(n: int, size: int, rng: np.random.Generator) -> IntArray:
    return rng.multinomial(n, np.full(n, 1 / n), size)
