"""Scores as ordered grades, and the cut-points between them."""

from dataclasses import dataclass

import numpy as np

from readerlab.analysis.options import Cutpoints
from readerlab.core.errors import AnalysisError
from readerlab.core.mentions import mention
from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.numerics.ordinal.cumulative_link import Cuts
from readerlab.ratings.sheets.scores import grade_name
from readerlab.ratings.table import Ratings

MAX_GRADES = 101


@dataclass(frozen=True)
class Grades:
    code: IntArray  # per reading
    scores: FloatArray  # per grade; for pairs, higher means that the right image is better
    names: tuple[str, ...]
    unused: dict[float, str]  # on the scale, but left out of the model
    centre: float  # for pairs, the score that means no preference

    def __len__(self) -> int:
        return len(self.scores)

    def extremes(self, group: IntArray) -> IntArray:
        """Per group: 1 if it has only the top grade, -1 if only the bottom one, else 0."""
        mean = np.bincount(group, self.code) / np.bincount(group)
        return (mean == len(self) - 1).astype(int) - (mean == 0)

    @property
    def cut_names(self) -> list[str]:
        return [f"{low}|{high}" for low, high in zip(self.names, self.names[1:], strict=False)]


def read_grades(
    ratings: Ratings, centre: float = 0.0, mirror: bool = False, flip: bool = False
) -> Grades:
    """For pairs: `flip` reverses the scale about its `centre`; `mirror` keeps it symmetric."""
    scores = 2 * centre - ratings.scores if flip else ratings.scores
    used = np.unique(scores)
    if not 1 < len(used) <= MAX_GRADES:
        problem = (
            f"every score is {grade_name(ratings.scores[0], ratings.scale)}, so the conditions "
            "cannot differ"
            if len(used) == 1
            else f"there are {len(used):,} different scores, and the limit for grades is "
            f"{MAX_GRADES}. Round them to fewer steps; for an ROC study, name the truth with "
            f"{mention('truth')}"
        )
        raise AnalysisError(f"{ratings.sheet.name}: {problem}.")
    if mirror:
        used = np.unique(np.round(np.r_[used, 2 * centre - used], 9))
        scores = np.round(scores, 9)
    on_scale = ratings.scale.grades if ratings.scale else ()
    if not on_scale and not (used % 1).any() and np.ptp(used) < 11:
        on_scale = tuple(np.arange(used[0], used[-1] + 1))

    def name(score: float) -> str:
        return grade_name(2 * centre - score + 0.0 if flip else score + 0.0, ratings.scale)

    unused = {score: name(score) for score in on_scale if score not in used}
    return Grades(np.searchsorted(used, scores), used, tuple(map(name, used)), unused, centre)


def pair_centre(ratings: Ratings) -> float:
    """The score that means no preference."""
    if ratings.scale:
        return (ratings.scale.low + ratings.scale.high) / 2
    if ratings.scores.min() < 0:
        return 0.0
    raise AnalysisError(
        f"{ratings.sheet.name} holds image pairs but no negative score, so it is not clear which "
        "score means that the images are alike. Give the whole scale, as in "
        f"{mention('scale', '-2..2')} or {mention('scale', '1-5')}; its middle is taken as no "
        "preference."
    )


def cut_basis(n_grades: int, form: Cutpoints, can_shift: bool) -> FloatArray:
    """Cut-points x parameters. If they can shift together, the first parameter lowers all."""
    n_cuts = n_grades - 1
    if form == "flexible":
        return np.eye(n_cuts)
    if form == "equidistant":
        spacing = (np.arange(n_cuts) - (n_cuts - 1) / 2)[:, None][:, : n_cuts - 1]
    else:
        spacing = (np.eye(n_cuts)[::-1] - np.eye(n_cuts))[:, : n_cuts // 2]
    return np.hstack([-np.ones((n_cuts, int(can_shift))), spacing])


def with_own_cuts(cuts: Cuts, group: IntArray, columns: FloatArray) -> Cuts:
    """Let each cut-point depend on `columns`, which has a row for each code in `group`."""
    n_groups, n_cuts = len(columns), cuts.n_grades - 1
    combos, combined = np.unique(cuts.group * n_groups + group, return_inverse=True)
    added = np.einsum("gc,jk->gjck", columns[combos % n_groups], np.eye(n_cuts))
    basis = np.concatenate(
        [cuts.basis[combos // n_groups], added.reshape(len(combos), n_cuts, -1)], axis=2
    )
    return Cuts(basis, combined)
