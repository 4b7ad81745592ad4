"""A sheet with one score column per reader, or per modality, as one row per reading."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from readerlab.errors import RatingsError
from readerlab.options import ReadOptions, split_names
from readerlab.phrases import listed, quoted
from readerlab.ratings import files
from readerlab.ratings.cells import distinct_texts, is_number
from readerlab.ratings.numbers import column_numbers
from readerlab.ratings.roles import find_column, is_bookkeeping, name_key
from readerlab.ratings.scores import NO_SCORE, Scale
from readerlab.ratings.sheet import Sheet


def lengthen(
    sheet: Sheet,
    roles: Mapping[str, str],
    conditions: Collection[str],
    scale: Scale | None,
    options: ReadOptions,
) -> tuple[Sheet, dict[str, str]]:
    """The long sheet and its roles. `conditions` are columns known not to be scores."""
    role = str(options.wide)
    for long_only in (role, "score"):
        if long_only in roles:
            raise RatingsError(
                f"{sheet.name} has a {long_only} column, {quoted(roles[long_only])}, so it has no "
                f"column per {role}. Leave out --wide, or rename that column."
            )
    names = list(sheet.cells.columns)
    scored = [
        find_column(sheet.name, name, names, "--wide-columns")
        for name in dict.fromkeys(split_names(options.wide_columns))
    ]
    if not scored:
        taken = {name_key(name) for name in (*roles.values(), *conditions)}
        free = [name for name in names if name_key(name) not in taken and not is_bookkeeping(name)]
        scored = _score_columns(sheet, free, scale, options)
    rest = sheet.cells.drop(columns=scored)
    files.check_size(sheet.name, len(rest) * len(scored), rest.shape[1] + 2)
    long = rest.iloc[np.repeat(np.arange(len(rest)), len(scored))].copy()
    long[role] = np.tile(np.array(scored, dtype=object), len(rest))
    long["score"] = sheet.cells[scored].to_numpy().ravel()
    sheet = replace(sheet, cells=long).noting(
        "wide", f"Each of these columns was read as one {role}: {listed(scored, most=40)}."
    )
    return sheet, {**roles, role: role, "score": "score"}


def _score_columns(
    sheet: Sheet, names: list[str], scale: Scale | None, options: ReadOptions
) -> list[str]:
    remedy = f"Name the columns that hold scores with --wide-columns, one per {options.wide}."
    words = {word.casefold() for word in scale.words} if scale else set()
    scored = [name for name in names if _holds_scores(sheet.cells[name], words)]
    if not scored:
        raise RatingsError(
            f"{sheet.name}: no column holds scores. If they are words, give their order with "
            f"--scale. {remedy}"
        )
    # A dose or an age among the readers would pass for one more reader.
    values = {} if words else {n: column_numbers(sheet, n, options.decimal) for n in scored}
    if len(values) > 1 and not scale:
        table = pd.DataFrame(values)
        for name in scored:
            own, others = table[name], table.drop(columns=name)
            low, high = others.min().min(), others.max().max()
            if not 1.5 * low - 0.5 * high <= own.median() <= 1.5 * high - 0.5 * low:
                raise RatingsError(
                    f"{sheet.name}: column {quoted(name)} runs from {own.min():g} to {own.max():g} "
                    f"and the other columns from {low:g} to {high:g}, so they may not all be "
                    f"scores. {remedy}"
                )
    return scored


def _holds_scores(cells: pd.Series, words: set[str]) -> bool:
    texts = {text.casefold() for text in distinct_texts(cells)[1]}
    return bool(texts & words) if words else any(map(is_number, texts - NO_SCORE))
