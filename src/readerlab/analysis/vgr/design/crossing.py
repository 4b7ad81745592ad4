"""The interactions that the default model has, when no formula says which."""

from itertools import combinations

import numpy as np

from readerlab.analysis.vgr.design.terms import MAX_COLUMNS, Conditions, Term
from readerlab.analysis.vgr.design.variables import Variable
from readerlab.core.phrases import listed
from readerlab.core.result import Note, caution
from readerlab.ratings.layouts.pairs import ImageLayout

_MOST_CROSSED = 3  # variables in one term

_HIDDEN = Note(
    "no_interactions",
    "The +1/0/−1 columns do not say which level both images share, so each effect is taken to be "
    "the same at every level of the others. To test that, use NAME_left and NAME_right columns.",
)


def with_interactions(
    conditions: Conditions, layout: ImageLayout, dose: Variable | None
) -> tuple[Conditions, list[Note]]:
    """Each one of which the design shows some part, simplest first, after the terms given."""
    if layout.hides_shared_levels:
        return conditions, [_HIDDEN]
    crossable = [term.variables[0] for term in conditions.terms]
    if dose and conditions.is_pairs and not np.ptp(dose.values, axis=0).any():
        crossable.remove(dose)  # it has no slope, and is refused for that
    too_large = []
    for size in range(2, _MOST_CROSSED + 1):
        for variables in combinations(crossable, size):
            term = Term.of(*variables)
            if not all(margin in conditions.terms for margin in term.margins()):
                continue
            if len(conditions.kept) + len(term.levels("fitted")) > MAX_COLUMNS:
                too_large.append(term.name)
                continue
            wider = conditions.with_terms([*conditions.terms, term])
            if _shows_more(wider, conditions):
                conditions = wider
    message = (
        f"The model has no room for {listed(too_large)}: it takes at most {MAX_COLUMNS} "
        "coefficients. Each effect is taken to be the same over those conditions."
    )
    return conditions, [caution("no_interactions", message)] * bool(too_large)


def _shows_more(wider: Conditions, conditions: Conditions) -> bool:
    """What could be an interaction or a preference for one side is taken as the latter."""
    hides_side_bias = (
        not conditions.has_intercept and conditions.shows_side_bias and not wider.shows_side_bias
    )
    return wider.fitted.shape[1] > conditions.fitted.shape[1] and not hides_side_bias
