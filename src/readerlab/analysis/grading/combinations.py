"""Several columns of conditions as one label, for the analyses that have no formula."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.levels import spoken
from readerlab.analysis.grading.grades import pair_centre
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.codes import combined_codes, is_constant_within, one_row_each
from readerlab.ratings.layouts.pairs import ImageLayout
from readerlab.ratings.sheets.cells import holds_numbers, labels
from readerlab.ratings.sheets.roles import role_of
from readerlab.ratings.table import Ratings


def combined(ratings: Ratings, columns: Sequence[str]) -> pd.Categorical:
    if len(columns) == 1:
        return ratings.labels(columns[0])
    return _joined({column: ratings.labels(column) for column in columns})


def _joined(parts: dict[str, pd.Categorical]) -> pd.Categorical:
    codes = [part.codes for part in parts.values()]
    setting = combined_codes(codes, len(codes[0]))
    names = [
        ", ".join(spoken(column, part[row]) for column, part in parts.items())
        for row in one_row_each(setting)
    ]
    return labels(pd.Series(np.array(names, dtype=object)[setting]))


def both_sides(layout: ImageLayout) -> dict[str, pd.Categorical]:
    """Each condition of the pairs: the left images' labels, and then the right ones'."""
    cells = layout.ratings.sheet.cells
    return {
        name: labels(pd.concat([cells[column].astype(object) for column in columns]))
        for name, columns in layout.sides.items()
    }


def telling_sides(layout: ImageLayout) -> list[str]:
    """The conditions of the pairs, less the numbers that were only measured of each image, and the
    labels that follow from the rest."""
    parts, cells = both_sides(layout), layout.ratings.sheet.cells
    case = np.tile(layout.ratings.role("case").codes, 2)
    is_number = {name: holds_numbers(cells[sides[0]]) for name, sides in layout.sides.items()}
    for name in sorted(parts, key=lambda n: (role_of(n) == "modality", not is_number[n])):
        rest = [part.codes + 1 for other, part in parts.items() if other != name]
        known = [*rest, case] if is_number[name] and role_of(name) != "modality" else rest
        if rest and is_constant_within(parts[name].codes, combined_codes(known, len(case))):
            del parts[name]
    return list(parts)


def turned_pairs(
    layout: ImageLayout, sided: Sequence[str], shared: Sequence[str]
) -> tuple[pd.Categorical, FloatArray]:
    """Each pair's label and score, as if the image named first had always stood on the right.

    The label has these conditions of each image, and these columns that the two share.
    """
    ratings, parts = layout.ratings, {n: c for n, c in both_sides(layout).items() if n in sided}
    for column in (column for name in parts for column in layout.sides[name]):
        ratings.labels(column)  # refuses a blank
    images = _joined(parts)
    left, right = sides = images.codes.reshape(2, -1)
    first, second = (images.categories[each] for each in (sides.max(axis=0), sides.min(axis=0)))
    names = first + " vs " + second
    if shared:
        names = names + " (" + np.asarray(_joined({n: ratings.labels(n) for n in shared})) + ")"
    preference = (ratings.scores - pair_centre(ratings)) * np.where(left > right, -1, 1)
    return labels(pd.Series(names)), preference + 0.0
