"""From a file or DataFrame to the ratings table."""

from collections.abc import Collection

import pandas as pd

from readerlab.errors import OptionError
from readerlab.options import ReadOptions, split_names
from readerlab.ratings.files import EXAMPLES
from readerlab.ratings.roles import assign_roles
from readerlab.ratings.scores import parse_scale, read_scores
from readerlab.ratings.sheet import Source, open_sheet
from readerlab.ratings.table import Ratings, checked_labels, missing_column, noting_lookalikes
from readerlab.ratings.wide import lengthen

_NAMEABLE = ("reader", "case", "modality", "truth", "score")
_LABELLED = ("reader", "case", "modality", "criterion")


def read_ratings(source: Source, options: ReadOptions, conditions: Collection[str] = ()) -> Ratings:
    """Read and check ratings. `conditions` are the columns that a formula names."""
    if options.wide_columns and not options.wide:
        raise OptionError("--wide-columns needs --wide reader or --wide modality.")
    scale = None if options.scale is None else parse_scale(options.scale)
    chosen = {role: str(name) for role in _NAMEABLE if (name := getattr(options, role))}
    expected = [*chosen.values(), *conditions, *split_names(options.wide_columns)]
    sheet = open_sheet(source, options.sheet, expected)
    if isinstance(source, str) and source in EXAMPLES:
        sheet = sheet.noting("simulated", "These ratings are simulated, as an example.", True)
    reserved = [*conditions, *split_names(options.wide_columns)]
    roles = assign_roles(sheet.name, list(sheet.cells.columns), chosen, reserved)
    if options.wide:
        sheet, roles = lengthen(sheet, roles, conditions, scale, options)
    if "score" not in roles:
        raise missing_column(
            sheet,
            "score",
            "For a column per reader or per modality, add --wide reader or --wide modality.",
        )
    sheet, scores = read_scores(sheet, roles["score"], scale, options)
    labelled = {role: checked_labels(sheet, roles[role]) for role in _LABELLED if role in roles}
    frame = pd.DataFrame({**labelled, "score": scores})
    return noting_lookalikes(Ratings(frame, sheet, roles, scale, options))
