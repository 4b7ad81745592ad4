"""Photometer readings from a file, checked."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from readerlab.analysis.display.options import DisplayOptions
from readerlab.core.errors import RatingsError
from readerlab.core.mentions import mention, mention_command
from readerlab.core.phrases import listed, quoted
from readerlab.numerics.arrays import FloatArray
from readerlab.numerics.gsdf import LEAST_LUMINANCE, MOST_LUMINANCE
from readerlab.ratings.lists import open_list
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sheets.numbers import required_numbers
from readerlab.ratings.sheets.roles import name_key
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.sources import Source

# The unit's last sign is optional, as a superscript does not survive every encoding.
_HEADINGS = {
    "level": re.compile(r"(driving|grey|gray)?level|ddl|pixelvalue"),
    "luminance": re.compile(r"luminance|(luminance)?(cdm.?|nits?)"),
}
_REPEAT_SPREAD = 0.1  # of their mean; readings further apart are not of one display and setting


@dataclass(frozen=True)
class Luminances:
    sheet: Sheet
    columns: dict[str, str]
    level: FloatArray  # distinct and rising
    luminance: FloatArray  # with the ambient term


def read_luminances(source: Source, reading: ReadOptions, options: DisplayOptions) -> Luminances:
    sheet = open_list(source, [*_HEADINGS, "ddl"], reading)
    columns = {role: _column(sheet, role) for role in _HEADINGS}
    level, measured = (required_numbers(sheet, name, reading.decimal) for name in columns.values())
    top, luminance = 2**options.bits - 1, measured + options.ambient
    _refuse(
        sheet,
        (level < 0) | (level > top) | (level % 1 > 0),
        f"a level must be a whole number from 0 to {top:,}. For deeper levels, give "
        f"{mention('bits')}.",
    )
    _refuse(sheet, measured < 0, "a luminance cannot be negative. Correct it.")
    _refuse(
        sheet,
        (luminance < LEAST_LUMINANCE) | (luminance > MOST_LUMINANCE),
        f"the standard function is defined from {LEAST_LUMINANCE} to {MOST_LUMINANCE:,.0f} cd/m², "
        "and this luminance is outside that. Check the unit. For a very dark black, give the "
        f"reflected room light with {mention('ambient')}.",
    )
    repeats = pd.Series(luminance).groupby(level)
    spread = (repeats.transform("max") - repeats.transform("min")) / repeats.transform("mean")
    _refuse(
        sheet,
        spread.to_numpy() > _REPEAT_SPREAD,
        f"readings of one level differ by more than {_REPEAT_SPREAD:.0%}. Keep each display and "
        "setting in a file of its own, or measure again.",
    )
    means = repeats.mean()
    if len(means) < 3:
        raise RatingsError(
            f"{sheet.name} has readings at under 3 levels. Measure the 18 patches of: "
            f"{mention_command('patterns', example='patterns.html')}"
        )
    if means.iloc[-1] < 1.1 * means.iloc[0]:
        raise RatingsError(
            f"{sheet.name}: the highest level is hardly brighter than the lowest, or darker. "
            "Check that each luminance stands beside its own level."
        )
    if len(means) < len(level):
        sheet = sheet.noting("repeats", "Repeated readings of a level were averaged.")
    if unused := [name for name in sheet.cells.columns if name not in columns.values()]:
        sheet = sheet.noting("unused_columns", f"Not used: {listed(map(quoted, unused))}.")
    return Luminances(sheet, columns, means.index.to_numpy(), means.to_numpy())


def _column(sheet: Sheet, role: str) -> str:
    names = list(sheet.cells.columns)
    found = [name for name in names if name_key(name) == role]
    found = found or [name for name in names if _HEADINGS[role].fullmatch(name_key(name))]
    if len(found) != 1:
        raise RatingsError(
            f"{sheet.name} needs one column named {quoted(role)}; it has "
            f"{listed(map(quoted, names), most=30)}. Rename the right one."
        )
    return found[0]


def _refuse(sheet: Sheet, is_wrong: np.ndarray, reason: str) -> None:
    if is_wrong.any():
        raise RatingsError(f"{sheet.place(*np.flatnonzero(is_wrong))}: {reason}")
