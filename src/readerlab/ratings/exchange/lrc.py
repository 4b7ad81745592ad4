"""LABMRMC's .lrc files. Cases are matched between readers by position only."""

import re

import pandas as pd

from readerlab.core.errors import RatingsError
from readerlab.core.result import Note
from readerlab.ratings.sheets.cells import number
from readerlab.ratings.sheets.sheet import Sheet


def read(name: str, text: str) -> Sheet:
    numbered = enumerate(map(str.strip, text.splitlines()), 1)
    lines = [(row, line) for row, line in numbered if row > 1 and line]
    modalities = re.findall(r'"([^"]*)"', lines[1][1]) if len(lines) > 3 else []
    letters = lines[2][1].upper().split() if modalities else []
    if not modalities or len(letters) != len(modalities) or not set(letters) <= {"L", "S"}:
        raise RatingsError(
            f"{name} does not start as an .lrc file does: a title, the first reader, the "
            "modalities in quotes, and L or S for each. Correct those four lines."
        )
    rows: list[tuple[int, str, str, str, int, float]] = []
    sizes: dict[int, int] = {}
    reader: str | None = lines[0][1]
    truth = place = 0
    for row, line in lines[3:]:
        if reader is None:
            if line.startswith("#"):
                break
            reader = line
        elif line.startswith("*"):
            if sizes.setdefault(truth, place) != place:
                raise RatingsError(
                    f"{name}, row {row}: reader {reader} has {place} cases here and the first "
                    f"reader {sizes[truth]}. Cases are matched by position, so every reader needs "
                    "them all."
                )
            reader, truth, place = (None if truth else reader), 1 - truth, 0
        else:
            scores = [number(field) for field in line.split()[: len(modalities)]]
            if len(scores) < len(modalities) or pd.isna(scores).any():
                raise RatingsError(
                    f"{name}, row {row}: expected {len(modalities)} scores, or * after the last "
                    "case."
                )
            place += 1
            case = str(place + truth * sizes.get(0, 0))
            for modality, letter, score in zip(modalities, letters, scores, strict=True):
                signed = -score if letter == "S" else score
                rows.append((row, reader, case, modality, truth, signed))
    if reader is not None:
        raise RatingsError(
            f"{name} ends within the scores of reader {reader}. End each block with *."
        )
    cells = pd.DataFrame(rows, columns=["row", "reader", "case", "modality", "truth", "score"])
    negated = Note("lrc_direction", "Scores that the file marks S, for small, were negated.")
    return Sheet(name, cells.set_index("row"), notes=(negated,) if "S" in letters else ())
