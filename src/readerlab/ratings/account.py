"""How the files were read, in words."""

import re
from collections.abc import Collection, Iterator, Sequence

from readerlab.core.mentions import mention
from readerlab.core.phrases import counted, listed, quoted, when
from readerlab.core.result import Note
from readerlab.numerics.arrays import BoolArray
from readerlab.ratings.layouts.keys import Join
from readerlab.ratings.layouts.stacks import Placed, names_of
from readerlab.ratings.mapping import ROW, Mapping
from readerlab.ratings.sheets.roles import name_key
from readerlab.ratings.sources.grids import Grids
from readerlab.ratings.table import Ratings

_COUNTED = {
    "reader": ("reader", "readers"),
    "case": ("case", "cases"),
    "modality": ("modality", "modalities"),
    "criterion": ("criterion", "criteria"),
}
_OTHERS = {
    "conditions": "conditions",
    "repeat": "repeats",
    "truth": "the truth",
    "score": "scores",
    "correct": "right and wrong answers",
    "right_answer": "the right answers",
    "seconds": "reading times",
}


def tables_in_words(placed: Sequence[Placed], beside: str = "") -> str:
    """The file of the ratings that they stand `beside` is not named again."""
    files = {grid.file for grid, _ in placed}
    if files == {beside}:
        sheets = [quoted(grid.sheet) for grid, _ in placed]
        return f"{'sheet' if len(sheets) == 1 else 'sheets'} {listed(sheets, most=5)}"
    noun = "files" if placed[0][0].checksum else "DataFrames"
    if len(files) < 3:
        return names_of([grid for grid, _ in placed])
    return when(len(placed) > len(files), f"{len(placed):,} sheets in ") + f"{len(files):,} {noun}"


def _only_file(placed: Sequence[Placed]) -> str:
    return placed[0][0].file if len({grid.file for grid, _ in placed}) == 1 else ""


def origins(
    mapping: Mapping, placed: list[Placed], of_keys: list[list[Placed]], made: Collection[str]
) -> dict[str, str]:
    """Where each role was found. '' has the tables of ratings."""
    in_keys = {
        name: f"column {quoted(theirs)} of {tables_in_words(own, _only_file(placed))}"
        for key, own in zip(mapping.keys, of_keys, strict=True)
        for theirs, name in key.take.items()
    }
    split = {
        part: column
        for column, labels in mapping.split.items()
        for own in labels.values()
        for part in own
    }

    def described(name: str) -> str:
        if name in split:
            return f"the names in column {quoted(split[name])}"
        if name in made:
            place = re.split(r"\d|_", name)[0]
            return {
                ROW: "the order of the rows",
                "heading": "the headings",
                "block": "the titles of blocks of rows",
            }.get(place, f"the {place} names")
        return (
            in_keys.get(name)
            or f"column {name[6:] if re.fullmatch(r'column[0-9]+', name) else quoted(name)}"
        )

    roles = dict([*mapping.roles.items(), ("conditions", mapping.conditions)])
    found = {role: listed(dict.fromkeys(map(described, own))) for role, own in roles.items() if own}
    if len(headings := list(mapping.scores)) > 1:
        ends = (
            f"{quoted(headings[0])} {'and' if len(headings) == 2 else 'to'} {quoted(headings[-1])}"
        )
        found["score" if "score" in found else "correct"] = f"{len(headings):,} columns, {ends}"
    if mapping.truth_rows:
        found["truth"] = f"the rows of {listed(map(quoted, mapping.truth_rows))}"
    if (pick := mapping.pick) and pick.into in found:
        found[pick.into] = f"{described(next(iter(pick.columns.values())))} and its like"
    return found | {"": tables_in_words(placed)}


def of_roles(ratings: Ratings, found: dict[str, str], with_truth: bool) -> Note:
    found = {role: place for role, place in found.items() if with_truth or role != "truth"}
    said = []
    for role, nouns in _COUNTED.items():
        if role in found:
            labels = ratings.role(role).categories
            shown = when(role != "case", f" ({listed(labels, most=5)})")
            said.append(f"{counted(len(labels), *nouns)}{shown} from {found[role]}")
    said += [f"{noun} from {found[role]}" for role, noun in _OTHERS.items() if role in found]
    source = found[""].replace("The DataFrame", "the DataFrame")
    return Note(
        "columns", f"Read {counted(len(ratings), 'score')} from {source}: {'; '.join(said)}."
    )


def of_join(
    join: Join,
    placed: Sequence[Placed],
    of_ratings: Sequence[Placed],
    is_scored: BoolArray,
    lost: BoolArray,
    mapping: Mapping,
) -> Iterator[Note]:
    roles = {name: role for role, own in mapping.roles.items() for name in own}
    by = listed(
        dict.fromkeys(
            "row" if name == ROW else roles.get(name, quoted(name)) for name in join.key.on.values()
        )
    )
    message = f"Joined {tables_in_words(placed, _only_file(of_ratings))} by {by}"
    if unlike := [(a, b) for a, b in join.key.on.items() if name_key(a) != name_key(b)]:
        pairs = (f"its {quoted(a)} is the ratings' {quoted(b)}" for a, b in unlike)
        message += f" ({listed(pairs)})"
    message += when(join.key.loosely, ", whatever the labels' prefixes, endings and leading zeros")
    if unread := join.never_read(is_scored):
        noun = (
            ("case there was", "cases there were")
            if by == "case"
            else ("row there was", "rows there were")
        )
        message += f"; {counted(len(unread), *noun)} never read ({listed(unread)})"
    yield Note("joined", f"{message}.")
    if lost.any():
        is_kept = join.key.unmatched == "keep"
        yield Note(
            "unmatched",
            f"{join.table.name} has nothing for {listed(join.unmatched_labels(lost), most=20)}."
            + when(not is_kept, f" Left out: {counted(int(lost.sum()), 'reading')} of these."),
            caution=not is_kept,
        )


def of_files(source: Grids, read: list[Placed], mapping: Mapping) -> Iterator[Note]:
    if source.is_example:
        yield Note("simulated", "These readings are simulated, as an example.", caution=True)
    grids = {grid for grid, _ in read}
    files = {grid.file for grid in grids}
    passed = [grid for grid in source.grids if grid not in grids]
    if sheets := [grid for grid in passed if grid.file in files]:
        names = [quoted(grid.sheet) if len(files) == 1 else grid.name for grid in sheets]
        yield Note("sheet", f"Not used: {counted(len(names), 'sheet')}, {listed(names)}.")
    if names := [*dict.fromkeys(g.file for g in passed if g.file not in files), *source.unread]:
        yield Note("unused_files", f"Not used: {counted(len(names), 'file')}, {listed(names)}.")
    if doubts := list(
        dict.fromkeys(grid.encoding_doubt for grid, _ in read if grid.encoding_doubt)
    ):
        more = when(
            len(doubts) > 2,
            f" {counted(len(doubts) - 2, 'more file is', 'more files are')} not UTF-8 either.",
        )
        remedy = f"If that is misspelt, name the right one, as in {mention('encoding', 'cp1252')}."
        yield Note("encoding", f"{' '.join(doubts[:2])}{more} {remedy}")
    yield from _of_rows(read)
    if len(mapping.scores) > 1:
        yield Note(
            "wide", f"The scores were read from {listed(map(quoted, mapping.scores), most=40)}."
        )
    if mapping.grades:
        pairs = (
            f"{quoted(text)} as {value or 'no score'}" for text, value in mapping.grades.items()
        )
        yield Note("grades", f"Read {listed(pairs)}.")


def _of_rows(read: list[Placed]) -> Iterator[Note]:
    texts = [(grid, table) for grid, table in read if not grid.ready]
    if bare := [grid.name for grid, table in texts if not table.header]:
        yield Note(
            "no_header",
            f"There is no header in {listed(bare, most=3)}, so the first row was read too.",
        )
    if titled := [
        (grid, table) for grid, table in texts if table.header and grid.rows[0] < min(table.header)
    ]:
        places = (f"row {min(table.header)} of {grid.name}" for grid, table in titled)
        yield Note(
            "title_rows",
            f"The header starts in {listed(places, most=3)}; what is above it was skipped.",
        )
    skipped = [
        (grid.name, row, text)
        for grid, table in texts
        for row, text in table.skip.items()
        if row not in table.blocks
    ]
    if skipped:
        several = len({name for name, _, _ in skipped}) > 1 or len(read) > 1
        rows = (
            f"{quoted(text)} in row {row}{when(several, f' of {name}')}"
            for name, row, text in skipped
        )
        yield Note(
            "skipped_rows",
            f"Skipped {counted(len(skipped), 'row')} with no readings: {listed(rows, most=4)}.",
        )
