"""Columns that were not used, and signs that the file means something else."""

from collections.abc import Iterator
from typing import get_args

import pandas as pd

from readerlab.analysis.psychometric.inputs import PsychometricStudy
from readerlab.core.kinds import ObserverName
from readerlab.core.mentions import mention, mention_values
from readerlab.core.phrases import listed, quoted
from readerlab.core.result import Note, caution
from readerlab.numerics.arrays import FloatArray, IntArray
from readerlab.ratings.sheets.cells import distinct_texts
from readerlab.ratings.sheets.roles import is_bookkeeping, name_key, role_of

_OF_ONE_TRIAL = {"side", "answer", "response", "choice", "chosen", "position", "location", "target",
                 "interval", "key", "seed", "reversal", "alternatives",
                 "ntrials", "correct", "rightanswer", "imagedegrees"}  # fmt: skip
_MOST_CONDITIONS = 8


def column_notes(study: PsychometricStudy) -> Iterator[Note]:
    ratings, cells = study.ratings, study.ratings.sheet.cells
    used = [name for role, name in ratings.roles.items() if role not in {"criterion", "repeat"}]
    unused = [name for name in cells.columns if name not in {*used, *study.columns.values()}]
    if unused:
        yield Note("unused_columns", f"Not used: {listed(map(quoted, unused))}.")
    if {"truth", "score"} <= set(map(role_of, unused)):
        yield Note(
            "ratings_unused",
            "Right and wrong answers were analysed. For d_A from the truth and the scores, name "
            f"the truth column with {mention('truth')}.",
        )
    for name in unused:
        if (
            is_bookkeeping(name)
            or name_key(name) in _OF_ONE_TRIAL
            or role_of(name) in {"truth", "score", "repeat"}
        ):
            continue
        codes = distinct_texts(cells[name])[0]
        if codes.max() < _MOST_CONDITIONS and any(
            _splits_trials(codes[series.rows], series.level) for series in study.series
        ):
            yield caution(
                "pooled_conditions",
                f"Trials that differ in column {quoted(name)} were pooled. If it names a "
                f"condition, add {mention_values(modality=name)}, or analyse each part by itself.",
            )
    if "case" in ratings.roles:
        case = ratings.role("case").codes
        if any(
            pd.DataFrame({"case": case[each.rows], "level": each.level}).duplicated().mean() > 0.1
            for each in study.series
        ):
            yield caution(
                "repeated_cases",
                "A reader saw the same case more than once at one level. Every trial counts as "
                "independent, so a reader's intervals are too narrow if the images were the "
                "same, or if rows were entered twice.",
            )
    if unnamed := [
        name
        for name in study.readers
        if name_key(name) in get_args(ObserverName) and name not in study.models
    ]:
        yield caution(
            "model_as_human",
            f"{listed(map(quoted, unnamed))} counted as human. Name model observers with "
            f"{mention('ideal')} or {mention('observers')}.",
        )


def _splits_trials(codes: IntArray, level: FloatArray) -> bool:
    """Whether a column varies, and is more than the level under another name."""
    n_values, n_levels = len(set(codes)), len(set(level))
    return n_values > 1 and not n_values == n_levels == len(set(zip(codes, level, strict=True)))
