"""Ratings as an array of conditions x readers x cases, with each reading's first repeat."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from readerlab.analysis.agreement.options import AgreementOptions
from readerlab.analysis.common.clusters import cluster_column, sampled_units
from readerlab.analysis.grading.columns import distinguishing_columns, label_columns
from readerlab.analysis.grading.combinations import combined, telling_sides, turned_pairs
from readerlab.core.errors import AnalysisError
from readerlab.core.mentions import mention_values
from readerlab.core.phrases import listed
from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.codes import one_row_each
from readerlab.ratings.checking.cautions import noting_unused_columns
from readerlab.ratings.checking.duplicates import repeat_numbers
from readerlab.ratings.layouts.pairs import recognise_layout
from readerlab.ratings.table import Ratings

MAX_CELLS = 20_000_000
MAX_PAIRS = 20_000
MAX_DISTINCT_SCORES = 3_000
_OTHER_SCALE = 5  # times one reader's range of scores


@dataclass(frozen=True)
class AgreementStudy:
    ratings: Ratings
    modality: pd.Categorical  # per reading: all that tells a reader's readings of a case apart
    first: FloatArray  # NaN where there is no reading
    second: FloatArray
    cluster: IntArray  # per case
    has_one_scale: bool

    @property
    def modalities(self) -> list[str]:
        return list(self.modality.categories)

    @property
    def is_ordered(self) -> bool:
        return self.ratings.scale is None or self.ratings.scale.is_ordered

    @property
    def n_clusters(self) -> int:
        return int(self.cluster.max()) + 1

    @property
    def readers(self) -> list[str]:
        return list(self.ratings.role("reader").categories)

    def with_reader_in_every_modality(self, reader: int | None) -> "AgreementStudy":
        """A model observer that has one modality to itself is set against the readers of each."""
        has_read = np.isfinite(self.first).sum(axis=2) > 0
        if reader is None or has_read[has_read[:, reader]].sum() > 1:
            return self
        first = self.first.copy()
        first[:, reader] = self.first[has_read[:, reader].argmax(), reader]
        return replace(self, first=first)


def arrange(ratings: Ratings, options: AgreementOptions) -> AgreementStudy:
    ratings.require("case")
    ratings, columns, modality, scores = _conditions(ratings)
    reader, case = ratings.role("reader"), ratings.role("case")
    keys = dict.fromkeys(columns, modality.codes)
    for role in (role for role in ("reader", "case") if role in ratings.roles):
        keys[ratings.roles[role]] = ratings.role(role).codes
    repeat = repeat_numbers(ratings, keys, lambda name: mention_values(modality=name))
    if n_later := int((repeat > 1).sum()):
        ratings = ratings.noting("repeats", f"Left out: {n_later:,} readings after a first repeat.")
    ranges = pd.Series(ratings.scores).groupby(reader.codes).agg(np.ptp)
    are_unlike = ranges.max() > _OTHER_SCALE * ranges[ranges > 0].min()
    if not (has_one_scale := bool(ratings.mapping.categories or not are_unlike)):
        message = (
            "The readers seem not to share one scale. If so, kappa and the limits of agreement "
            "mean nothing, while the prediction probability and tau still hold."
        )
        ratings = ratings.noting("different_scales", message, caution=True)

    shape = tuple(len(each.categories) for each in (modality, reader, case))
    n_distinct = pd.Series(scores).groupby([modality.codes, reader.codes]).nunique().max()
    _check_size(ratings, shape, n_distinct)
    both, rows = np.full((2, *shape), np.nan), repeat < 2
    both[repeat[rows], modality.codes[rows], reader.codes[rows], case.codes[rows]] = scores[rows]
    used = [name for role, name in ratings.roles.items() if role != "truth"]
    used += [*columns, cluster_column(ratings, options.cluster) or ""]
    cluster = sampled_units(ratings, options.cluster).codes[one_row_each(case.codes)]
    ratings = noting_unused_columns(ratings, used)
    return AgreementStudy(ratings, modality, both[0], both[1], cluster, has_one_scale)


def _conditions(ratings: Ratings) -> tuple[Ratings, list[str], pd.Categorical, FloatArray]:
    """The columns that hold them, each reading's label, and the scores to compare."""
    layout = recognise_layout(ratings)
    ratings = layout.ratings
    if layout.hides_shared_levels:
        raise AnalysisError(
            f"{ratings.sheet.name}: the +1/0/−1 columns do not say which level both images share, "
            "so readings of the same pair cannot be matched. Use NAME_left and NAME_right columns."
        )
    if layout.sides:
        message = (
            "Each pair counts as one modality. Its scores are measured from no preference, as if "
            "the image named first had always stood on the right."
        )
        columns = [column for sides in layout.sides.values() for column in sides]
        shared = distinguishing_columns(ratings, columns)
        sided = telling_sides(layout)
        if pooled := [name for name in layout.sides if name not in sided]:
            message += (
                f" Pairs are named by {listed(sided)}, whatever their {listed(pooled, 'or')}."
            )
        turned = turned_pairs(layout, sided, shared)
        return ratings.noting("pairs", message), columns + shared, *turned
    columns = [ratings.roles["modality"]] if "modality" in ratings.roles else []
    if further := distinguishing_columns(ratings, columns):
        columns += further
        message = f"Each setting of {listed(columns)} counts as one modality."
        ratings = ratings.noting("conditions", message)
    elif not columns and (pooled := label_columns(ratings)):
        message = (
            f"Cases were pooled over {listed(pooled)}. If that is a condition, add "
            f"{mention_values(modality=pooled[0])}: differences between conditions make readers "
            "seem to agree."
        )
        ratings = ratings.noting("pooled_conditions", message, caution=True)
    modality = combined(ratings, columns) if columns else ratings.role("modality")
    return ratings, columns, modality, ratings.scores


def _check_size(ratings: Ratings, shape: tuple[int, ...], n_distinct: int) -> None:
    if (
        np.prod(shape, dtype=float) > MAX_CELLS
        or shape[0] * max(shape[:2]) ** 2 > 2 * MAX_PAIRS
        or n_distinct > MAX_DISTINCT_SCORES
    ):
        raise AnalysisError(
            f"{ratings.sheet.name} is too large for agreement. The limits are {MAX_PAIRS:,} pairs "
            f"of readers, {MAX_CELLS:,} combinations of modality, reader and case, and "
            f"{MAX_DISTINCT_SCORES:,} different scores from one reader. Round the scores, or "
            "analyse a part."
        )
