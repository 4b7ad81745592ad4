"""iMRMC's files and data frames, in which each case's truth is a row of its own."""

import csv
import re

import pandas as pd

from readerlab.core.errors import RatingsError
from readerlab.core.phrases import quoted
from readerlab.ratings.sheets.cells import cell_text
from readerlab.ratings.sheets.sheet import Sheet

_COLUMNS = ["reader", "case", "modality", "score"]
_BEGIN = re.compile(r"^[ \t\"]*BEGIN DATA:.*$", re.IGNORECASE | re.MULTILINE)


def read(name: str, text: str) -> Sheet | None:
    """None unless the text has the line that starts iMRMC's data."""
    if not (begin := _BEGIN.search(text[:1_000_000])):
        return None
    lines = text[begin.start() :].splitlines()[1:]
    rows, first = {}, len(text[: begin.end()].splitlines()) + 1
    for number, fields in enumerate(csv.reader(lines, quoting=csv.QUOTE_NONE), first):
        if any(field.strip() for field in fields):
            if len(fields) < 4 or any(field.strip() for field in fields[4:]):
                raise RatingsError(
                    f"{name}, row {number}: an iMRMC row has four fields, "
                    "reader,case,modality,score. Correct this one."
                )
            rows[number] = [field.strip(' "') for field in fields[:4]]
    if not rows:
        raise RatingsError(f"{name} has no readings after BEGIN DATA.")
    return Sheet(name, pd.DataFrame(list(rows.values()), list(rows), _COLUMNS, dtype=object))


def write(table: pd.DataFrame) -> bytes:
    """In the newer dialect, which iMRMC's R package needs, with the four count lines."""
    for column in _COLUMNS[:3]:
        for label in table[column].unique():
            if set(label) & set(",\"'#") or label.casefold() in {"truth", "-1"}:
                raise RatingsError(
                    f"An iMRMC file cannot hold the {column} {quoted(label)}. Rename it."
                )
    truth = table.groupby("case", observed=True)["truth"].first()
    lines = [
        "Written by readerlab",
        f"N0:{(truth == 0).sum()}",
        f"N1:{truth.sum()}",
        f"NR:{table['reader'].nunique()}",
        f"NM:{table['modality'].nunique()}",
        "BEGIN DATA:",
        *(f"truth,{case},truth,{value}" for case, value in truth.items()),
        *(",".join(map(cell_text, row)) for row in table[_COLUMNS].itertuples(index=False)),
    ]
    return "\n".join([*lines, ""]).encode()
