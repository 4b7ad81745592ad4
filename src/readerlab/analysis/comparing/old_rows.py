"""Comparisons as rows of a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.comparisons import versus
from readerlab.analysis.comparing.tables import COLUMNS
from readerlab.core.phrases import p_statement, percent, when

NOT_EQUIVALENCE = (
    "A difference that is not significant may still exist: the interval shows how large it "
    "could be."
)


def comparisons_table(rows: Sequence[Mapping[str, Any]], extra: Sequence[str] = ()) -> pd.DataFrame:
    columns: dict[str, Any] = {
        name: [row.get(name, np.nan) for row in rows] for name in [*COLUMNS, *extra]
    }
    return pd.DataFrame(columns | {name: np.array(columns[name], float) for name in COLUMNS[3:]})


def comparison_name(row: Any) -> str:
    name = versus(row.factor, row.level, row.reference)
    return f"{name} ({row.within})" if getattr(row, "within", "") else name


def evidence(row: Any, level: float, low: str, high: str, adjusted: bool) -> str:
    """'95% CI 0.01 to 0.09, p = 0.021', with the limits already written out."""
    p = f"adjusted {p_statement(row.p_adjusted)}" if adjusted else p_statement(row.p)
    return f"{when(adjusted, 'unadjusted ')}{percent(level)} CI {low} to {high}; {p}"
