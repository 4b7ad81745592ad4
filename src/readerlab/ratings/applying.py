"""Read the files as a mapping says. Nothing here guesses."""

import hashlib
import re
from dataclasses import dataclass, replace

import pandas as pd
from pandas.api.extensions import ExtensionArray

from readerlab.core.doubts import UnclearError
from readerlab.core.errors import RatingsError
from readerlab.core.phrases import counted, listed, quoted
from readerlab.numerics.codes import combined_codes, one_row_each
from readerlab.ratings import account
from readerlab.ratings.layouts import (
    choices,
    fill_down,
    grades,
    image_names,
    keys,
    picks,
    truth_rows,
    wide,
)
from readerlab.ratings.layouts.stacks import (
    Placed,
    locate,
    require_equal_lengths,
    stacked,
    with_row_numbers,
)
from readerlab.ratings.mapping import ROW, Key, Mapping, has_one_column_twice
from readerlab.ratings.sheets.cells import distinct_texts, is_among
from readerlab.ratings.sheets.roles import name_key
from readerlab.ratings.sheets.scores import NO_SCORE
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.sources.grids import Grids


@dataclass(frozen=True)
class Applied:
    """One row per reading, with the cells still as they were written."""

    sheet: Sheet
    roles: dict[str, str]  # role -> heading
    origins: dict[str, str]  # role -> where it was found, in words


def apply(source: Grids, mapping: Mapping) -> Applied:
    placed = locate(source, mapping.tables)
    of_keys = [locate(source, key.tables) for key in mapping.keys]
    sheet = stacked(placed[0][0].name if len(placed) == 1 else source.name, placed)
    made = mapping.parts
    if mapping.fill_down:
        sheet = fill_down.filled_down(sheet, mapping.fill_down)
    if ROW in mapping.names and ROW not in sheet.cells:
        sheet, made = with_row_numbers(sheet, placed), made | {ROW}
        _require_matching_rows(mapping, placed, of_keys)
    if mapping.scores:
        sheet = wide.lengthened(sheet, mapping.scores)
    scores = [*mapping.roles.get("correct", ()), *mapping.roles.get("score", ())]
    if len(scores) != 1:
        raise RatingsError("The mapping needs one column for the role 'score' or 'correct'.")
    score = sheet.mapped(scores[0])
    for key, own in zip(mapping.keys, of_keys, strict=True):
        sheet = _joined(sheet, key, own, placed, score, mapping)
    sheet = _with_truth_and_names(sheet, mapping, score)
    sheet = _less_what_is_left_out(sheet, mapping)
    sheet, roles = _with_roles(sheet, mapping, made)
    sheet, roles = _with_scores(sheet, roles, mapping, score)
    read = [*placed, *(each for own in of_keys for each in own)]
    notes = (*sheet.notes, *account.of_files(source, read, mapping))
    sheet = replace(sheet, notes=notes, checksum=_checksum(read))
    return Applied(sheet, roles, account.origins(mapping, placed, of_keys, made))


def _require_matching_rows(
    mapping: Mapping, placed: list[Placed], of_keys: list[list[Placed]]
) -> None:
    own = zip(mapping.keys, of_keys, strict=True)
    by_row = [each for key, tables in own if ROW in key.on for each in tables]
    if by_row or mapping.roles.get("case") == (ROW,):
        require_equal_lengths([*placed, *by_row])


def _joined(
    sheet: Sheet,
    key: Key,
    placed: list[Placed],
    of_ratings: list[Placed],
    score: str,
    mapping: Mapping,
) -> Sheet:
    table = stacked(account.tables_in_words(placed), placed)
    join = keys.join(sheet, with_row_numbers(table, placed) if ROW in key.on else table, key)
    needed = mapping.names
    join.require_one_value(needed)
    is_scored = ~is_among(sheet.cells[score], NO_SCORE)
    is_unmatched = join.unmatched(needed)
    lost = is_unmatched & is_scored
    if lost.any() and key.unmatched == "stop":
        raise UnclearError(sheet.name, [join.doubt(lost, needed)])
    joined = replace(
        join.joined,
        notes=(*sheet.notes, *account.of_join(join, placed, of_ratings, is_scored, lost, mapping)),
    )
    return joined if key.unmatched == "keep" else joined.keeping(~is_unmatched)


def _with_truth_and_names(sheet: Sheet, mapping: Mapping, score: str) -> Sheet:
    def headings(*roles: str) -> list[str]:
        names = [name for role, own in mapping.roles.items() if role in roles for name in own]
        if not names:
            raise RatingsError(f"The mapping needs a column for the role {quoted(roles[0])}.")
        return [sheet.mapped(name) for name in names]

    if mapping.truth_rows:
        item = headings("case", "criterion")
        sheet = truth_rows.with_truth_rows_folded(
            sheet, mapping.truth_rows, headings("reader")[0], score, item
        )
    if mapping.pick:
        sheet = picks.with_picked(sheet, mapping.pick)
    for column, labels in mapping.split.items():
        sheet = image_names.with_names_split(sheet, sheet.mapped(column), labels)
    return sheet


def _less_what_is_left_out(sheet: Sheet, mapping: Mapping) -> Sheet:
    for name in mapping.conditions:
        sheet.mapped(name)
    for name, labels in mapping.leave_out.items():
        is_kept = ~is_among(sheet.cells[sheet.mapped(name)], labels)
        if not is_kept.any():
            raise RatingsError(f"{sheet.name}: without {listed(labels)}, no readings are left.")
        said = f"{counted(int((~is_kept).sum()), 'reading')} of {listed(map(quoted, labels))}"
        sheet = sheet.keeping(is_kept).noting("left_out", f"Not used: {said}.")
    if ignored := [name for name in mapping.ignored if name in sheet.cells]:
        sheet = replace(sheet, cells=sheet.cells.drop(columns=ignored))
        if own := [quoted(name) for name in ignored if name not in mapping.parts]:
            sheet = sheet.noting("left_out", f"Not used: {listed(own)}, as asked.")
    return sheet


def _with_roles(sheet: Sheet, mapping: Mapping, made: set[str]) -> tuple[Sheet, dict[str, str]]:
    """A label that we `made`, or that several columns make together, is headed by its role."""
    cells, roles = sheet.cells, {}
    added: dict[str, ExtensionArray] = {}
    found = {r: [sheet.mapped(name) for name in own] for r, own in mapping.roles.items() if own}
    if has_one_column_twice(found):
        raise RatingsError("The mapping gives one column two roles. Name different columns.")
    spent = made & {*mapping.unused, ROW}
    for role, names in found.items():
        heading = names[0]
        is_unheaded = heading in made or re.fullmatch(r"column\d+", heading)
        if role == "patient":  # the analyses know it by that heading
            added[role] = _joined_labels(cells, names)
            continue
        if role not in {"score", "correct"} and (len(names) > 1 or is_unheaded):
            is_free = all(name_key(name) != role or name in names for name in cells.columns)
            heading = role if is_free else f"{role} ({' and '.join(names)})"
            added[heading] = _joined_labels(cells, names)
            spent |= set(names)
        roles[str(role)] = heading
    spent -= {name for name in roles.values() if name not in added}
    if spent or added:
        sheet = replace(sheet, cells=cells.drop(columns=[name for name in spent if name in cells]))
        sheet = sheet.having(added)
    return sheet, roles


def _joined_labels(cells: pd.DataFrame, names: list[str]) -> ExtensionArray:
    if len(names) == 1:
        return cells[names[0]].array
    coded = [distinct_texts(cells[name]) for name in names]
    together = combined_codes([codes for codes, _ in coded], len(cells))
    parts = [tuple(texts[codes[row]] for codes, texts in coded) for row in one_row_each(together)]
    # '1 2' and '3' must not become the same as '1' and '2 3'.
    mark = " " if len(set(map(" ".join, parts))) == len(set(parts)) else " | "
    return pd.Categorical([mark.join(own) if all(own) else "" for own in parts])[together]


def _with_scores(
    sheet: Sheet, roles: dict[str, str], mapping: Mapping, score: str
) -> tuple[Sheet, dict[str, str]]:
    if mapping.grades:
        sheet = grades.with_grades_as_numbers(sheet, score, mapping.grades)
    if key := roles.pop("right_answer", None):
        sheet = choices.with_choices_marked(sheet, score, key, mapping.missing)
        score = "correct"
    elif roles.pop("correct", None) and name_key(score) != "correct":
        cells = sheet.cells.rename(columns={"correct": "correct (not used)", score: "correct"})
        sheet, score = replace(sheet, cells=cells), "correct"
    return sheet, roles | {"score": score}


def _checksum(read: list[Placed]) -> str | None:
    """Of one file, its SHA-256. Of several, that of the lines which `sha256sum` prints for them."""
    sums = {grid.file: grid.checksum for grid, _ in read}
    if len(sums) == 1 or None in sums.values():
        return None if None in sums.values() else next(iter(sums.values()))
    return hashlib.sha256("".join(f"{sums[n]}  {n}\n" for n in sorted(sums)).encode()).hexdigest()
