"""The `comparisons` table that all analyses share, and the pieces of reports made from it."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from readerlab.core.errors import OptionError
from readerlab.core.options import split_names
from readerlab.core.phrases import listed, p_statement, percent, quoted, when
from readerlab.core.result import Field
from readerlab.ratings.sheets.cells import cell_text

COLUMNS = ["factor", "level", "reference", "estimate", "se", "df", "low", "high", "p", "p_adjusted"]
MODALITY, READER = Field("modality", "Modality", "text"), Field("reader", "Reader", "text")

NOT_EQUIVALENCE = (
    "A difference that is not significant may still exist: the interval shows how large it "
    "could be."
)


def comparisons_table(rows: Sequence[Mapping[str, Any]], extra: Sequence[str] = ()) -> pd.DataFrame:
    columns: dict[str, Any] = {
        name: [row.get(name, np.nan) for row in rows] for name in [*COLUMNS, *extra]
    }
    return pd.DataFrame(columns | {name: np.array(columns[name], float) for name in COLUMNS[3:]})


def records(table: pd.DataFrame | None) -> list[Any]:
    """A table's rows, with their cells as attributes."""
    if table is None:
        return []
    names = table.columns.tolist()
    rows = table.to_numpy(dtype=object).tolist()
    return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in rows]


def level_pairs(n_levels: int, reference: int = 0) -> list[tuple[int, int]]:
    """Every (level, reference) pair; those against the chosen reference come first."""
    order = [reference, *(index for index in range(n_levels) if index != reference)]
    return [(level, base) for place, base in enumerate(order) for level in order[place + 1 :]]


def choose_references(wanted: str | None, factors: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Each factor's reference: its first level, unless `wanted` has 'level' or 'factor=level'."""
    return dict.fromkeys(factors, 0) | named_references(wanted, factors)


def named_references(wanted: str | None, factors: Mapping[str, Sequence[str]]) -> dict[str, int]:
    chosen: dict[str, int] = {}
    if wanted is None:
        return chosen
    text = cell_text(wanted)
    spellings = {
        (factor, index): {level.casefold(), f"{factor}={level}".casefold()}
        for factor, levels in factors.items()
        for index, level in enumerate(levels)
    }
    is_one_label = any(text.casefold() in names for names in spellings.values())
    for item in [text] if is_one_label else split_names(text):
        found = [place for place, names in spellings.items() if item.casefold() in names]
        if len(found) > 1:
            raise OptionError(
                f"--reference {quoted(item)} is a level of {listed(f for f, _ in found)}. "
                f"Say which, as in --reference {found[0][0]}={item}."
            )
        if not found:
            have = "; ".join(f"{f}: {_listed_levels(levels)}" for f, levels in factors.items())
            raise OptionError(
                f"--reference {quoted(item)} is not a level in these ratings"
                + (f" ({have})." if have else ".")
            )
        chosen.update(found)
    return chosen


def _listed_levels(levels: Sequence[str]) -> str:
    return listed((quoted(level) if "," in level else level for level in levels), most=20)


def stands_alone(factor: str, level: str) -> bool:
    """'FBP' names a level by itself, but '2' and 'on' need their factor."""
    is_name = len(level) > 1 and level[0].isalpha() and (len(level) > 5 or not level.islower())
    return is_name or level == "aided" or factor.casefold() in level.casefold()


def spoken(factor: str, level: str) -> str:
    return level if stands_alone(factor, level) else f"{factor} {level}"


def versus(factor: str, level: str, reference: str) -> str:
    is_plain = stands_alone(factor, level) and stands_alone(factor, reference)
    return f"{level} vs {reference}" if is_plain else f"{factor}: {level} vs {reference}"


def comparison_name(row: Any) -> str:
    name = versus(row.factor, row.level, row.reference)
    return f"{name} ({row.within})" if getattr(row, "within", "") else name


def named(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(name=[comparison_name(row) for row in records(table)])


def interval_field(level: float, style: Any = "decimal", prefix: str = "") -> Field:
    return Field(f"{prefix}low", f"{percent(level)} CI", style, until=f"{prefix}high")


def p_fields(table: pd.DataFrame) -> tuple[Field, ...]:
    raw = Field("p", "p", "p")
    if np.array_equal(table["p"], table["p_adjusted"], equal_nan=True):
        return (raw,)
    return raw, Field("p_adjusted", "Adjusted p", "p")


def evidence(row: Any, level: float, low: str, high: str, adjusted: bool) -> str:
    """'95% CI 0.01 to 0.09, p = 0.021', with the limits already written out."""
    p = f"adjusted {p_statement(row.p_adjusted)}" if adjusted else p_statement(row.p)
    return f"{when(adjusted, 'unadjusted ')}{percent(level)} CI {low} to {high}; {p}"
