"""A single-image grading study as grades by condition, reader and case."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from readerlab.analysis.comparisons import spoken
from readerlab.analysis.grading.columns import MAX_LEVELS, default_conditions
from readerlab.analysis.grading.grades import Grades, read_grades
from readerlab.analysis.grading.specification import single_readings
from readerlab.errors import AnalysisError
from readerlab.numerics.arrays import IntArray
from readerlab.numerics.codes import combined_codes, one_row_each
from readerlab.ratings.cautions import noting_unused_columns
from readerlab.ratings.cells import labels
from readerlab.ratings.layouts import recognise_layout
from readerlab.ratings.table import Ratings

MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class VgcStudy:
    ratings: Ratings
    factor: str
    condition: pd.Categorical
    grades: Grades

    def paired(self, reference: int, level: int) -> tuple[IntArray, list[str]]:
        """The kernels' array of grades for the readers with two of each, and their names."""
        reader, case = self.ratings.role("reader"), self.ratings.role("case")
        grades = np.full((2, len(reader.categories), len(case.categories)), -1, dtype=np.int16)
        for side, code in enumerate((reference, level)):
            rows = self.condition.codes == code
            grades[side, reader.codes[rows], case.codes[rows]] = self.grades.code[rows]
        usable = ((grades >= 0).sum(axis=2) > 1).all(axis=0)
        grades = grades[:, usable]
        return grades[:, :, (grades >= 0).any(axis=(0, 1))], list(reader.categories[usable])


def arrange(ratings: Ratings) -> VgcStudy:
    """With several condition columns, each combination is one condition."""
    ratings.require("case")
    layout = recognise_layout(ratings)
    if layout.sides:
        raise AnalysisError(
            f"{ratings.sheet.name} holds image pairs, and vgc is for single images. Use vgr."
        )
    columns = default_conditions(layout.ratings)
    ratings = single_readings(layout, columns).ratings
    parts = [ratings.labels(column) for column in columns]
    combined = combined_codes([part.codes for part in parts], len(ratings))
    rows = one_row_each(combined)
    n_cells = len(ratings.role("reader").categories) * len(ratings.role("case").categories)
    if not 1 < len(rows) <= MAX_LEVELS or n_cells > MAX_CELLS:
        raise AnalysisError(
            f"{ratings.sheet.name} has {len(rows):,} conditions and {n_cells:,} combinations of "
            f"reader and case. vgc takes 2 to {MAX_LEVELS}, and at most {MAX_CELLS:,}. Check "
            "--modality."
        )
    condition = parts[0]
    if len(parts) > 1:
        names = [
            ", ".join(spoken(c, part[row]) for c, part in zip(columns, parts, strict=True))
            for row in rows
        ]
        condition = labels(pd.Series(np.array(names, dtype=object)[combined]))
    ratings = noting_unused_columns(ratings, [*columns, *ratings.roles.values()])
    return VgcStudy(
        ratings, columns[0] if len(parts) == 1 else "condition", condition, read_grades(ratings)
    )
