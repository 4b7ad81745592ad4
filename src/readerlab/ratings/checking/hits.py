"""Which lesion a mark hit, from its coordinates and the lesions' radii or masks."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from readerlab.core.errors import RatingsError
from readerlab.core.mentions import mention
from readerlab.core.phrases import quoted
from readerlab.numerics.arrays import BoolArray, FloatArray
from readerlab.ratings.sheets.cells import cell_text
from readerlab.ratings.sheets.numbers import column_numbers
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.table import Ratings

NO_LESION = "0"


def _numbers(sheet: Sheet, column: str, rows: BoolArray) -> FloatArray:
    values = column_numbers(sheet, column, None)
    if (wrong := np.flatnonzero(np.isnan(values) & rows)).size:
        raise RatingsError(f"{sheet.place(*wrong)}: column {quoted(column)} needs a number here.")
    return values


def hit_lesions(
    ratings: Ratings, cases: pd.Series, sheet: Sheet, lesions: pd.DataFrame, radius: float | None
) -> tuple[np.ndarray, str]:
    """Each mark's lesion, from its coordinates."""
    axes = [axis for axis in "xyz" if ratings.column(axis)]
    if axes[:2] != ["x", "y"]:
        raise RatingsError(
            f"{ratings.sheet.name} needs a lesion column, with 0 for a false mark, or each mark's "
            "x and y."
        )
    every = np.ones(len(cases), dtype=bool)
    points = np.array([_numbers(ratings.sheet, str(ratings.column(a)), every) for a in axes]).T
    is_lesion = (lesions["lesion"] != NO_LESION).to_numpy()
    pairs = cases.reset_index(name="case").merge(
        lesions[is_lesion].reset_index(), on="case", suffixes=("_mark", "_lesion")
    )
    mark, lesion = pairs["index_mark"].to_numpy(), pairs["index_lesion"].to_numpy()
    if column := sheet.column("mask"):
        distance = np.full(len(pairs), np.inf)
        for row in np.flatnonzero(is_lesion).tolist():
            marked = points[mark[lesion == row]]
            distance[lesion == row] = _distance_in_mask(ratings, sheet, row, column, marked)
        rule = (
            "A mark hit a lesion if its pixel lay in the lesion's mask; in several, the one with "
            "the nearest centre."
        )
    else:
        centres, own = [sheet.column(axis) for axis in "xyz"], sheet.column("radius")
        has_axes = [axis for axis in "xyz" if sheet.column(axis)] == axes
        if not (has_axes and (own or radius)):
            raise RatingsError(
                f"{sheet.name} needs the marks' coordinates ({', '.join(axes)}) for each lesion "
                f"and a radius column or {mention('radius')}, or else a mask column."
            )
        centre = np.array([_numbers(sheet, str(found), is_lesion) for found in centres if found]).T
        reach = np.full(len(lesions), radius) if radius else _numbers(sheet, str(own), is_lesion)
        if (wrong := np.flatnonzero(is_lesion & ~(reach > 0))).size:
            raise RatingsError(f"{sheet.place(*wrong)}: a lesion's radius must be above 0.")
        distance = np.linalg.norm(points[mark] - centre[lesion], axis=1)
        distance[distance > reach[lesion] * (1 + 1e-12)] = np.inf
        within = f"{radius:g} units of" if radius else "the lesion's radius from"
        rule = (
            f"A mark hit a lesion if it lay within {within} its centre; of several lesions, the "
            "nearest."
        )
    within_reach = pairs.assign(distance=distance)[np.isfinite(distance)]
    nearest = within_reach.sort_values(["distance", "lesion"]).drop_duplicates("index_mark")
    hits = np.full(len(cases), NO_LESION, dtype=object)
    hits[nearest["index_mark"]] = nearest["lesion"]
    return hits, rule


def _distance_in_mask(
    ratings: Ratings, sheet: Sheet, row: int, column: str, points: FloatArray
) -> FloatArray:
    """From the mask's centre, or infinite outside it. x is the column and y the row, from 0."""
    from PIL import Image

    source = ratings.options.lesions
    folder = Path(source).parent if isinstance(source, str | PathLike) else Path()
    path = folder / cell_text(sheet.cells[column].iloc[row])
    try:
        mask = np.load(path) if path.suffix == ".npy" else np.asarray(Image.open(path).convert("I"))
    except (OSError, ValueError, EOFError, Image.DecompressionBombError) as error:
        raise RatingsError(
            f"{sheet.place(row)}: cannot read the mask {path}: {error}. Use a PNG or .npy file."
        ) from error
    pixels = np.floor(points[:, ::-1] + 0.5).astype(int)
    holds_marks = mask.ndim == points.shape[1] and ((pixels >= 0) & (pixels < mask.shape)).all()
    if not holds_marks or not mask.any() or mask.all():
        raise RatingsError(
            f"{sheet.place(row)}: the mask {path.name} is all one colour, or its shape "
            f"{mask.shape} does not hold this case's marks. It must cover the whole image and be "
            "black (0) outside the lesion, and marks must be in pixels."
        )
    distance = np.linalg.norm(points[:, ::-1] - np.argwhere(mask).mean(axis=0), axis=1)
    return np.where(mask[tuple(pixels.T)] != 0, distance, np.inf)
