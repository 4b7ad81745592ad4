"""From files, folders and DataFrames to grids of cells. Nothing here knows what the cells mean."""

from collections.abc import Mapping, Sequence
from os import PathLike

import pandas as pd

from readerlab.ratings.sheets.sheet import Sheet

Single = str | PathLike[str] | pd.DataFrame | Sheet
Source = Single | Sequence[Single] | Mapping[str, pd.DataFrame]
