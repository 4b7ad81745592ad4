"""Which of the files and sheets hold the ratings."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from readerlab.doubts import Choice, as_list, ignoring
from readerlab.errors import RatingsError
from readerlab.options import split_names
from readerlab.phrases import listed, quoted
from readerlab.ratings import vocabulary
from readerlab.ratings.inquiry import Inquiry, named_in
from readerlab.ratings.layouts.headings import find_header, given_header, headings, shape
from readerlab.ratings.layouts.stacks import Placed, Stack, cut, heading_keys, stack_of
from readerlab.ratings.layouts.stray_rows import find_stray_rows
from readerlab.ratings.mapping import Table
from readerlab.ratings.roles import answer_columns, is_bookkeeping, matching, name_key, role_of
from readerlab.ratings.sources.grids import Grid, Grids


@dataclass(frozen=True)
class Tables:
    ratings: Stack
    others: list[Stack]  # which may hold the truth or a key


def find_table(
    grid: Grid,
    expected: Collection[str],
    header: object = None,
    is_only_file: bool = True,
    may_lack_cells: bool = False,
) -> Table:
    file = "" if is_only_file else grid.file
    if grid.ready:
        return Table(file)
    rows = find_header(grid, expected) if header is None else given_header(header)
    return Table(file, grid.sheet, rows, find_stray_rows(grid, rows, may_lack_cells))


def chosen_sheets(source: Grids, wanted: object) -> list[Grid]:
    """Those that --sheet names."""
    titles = list(dict.fromkeys(grid.sheet for grid in source.grids))
    found = []
    for name in named_in(wanted, titles) if isinstance(wanted, str) else split_names(wanted):  # type: ignore[arg-type]
        if len(own := matching(name, titles)) != 1:
            have = f"Its sheets are {listed(map(quoted, titles))}" if any(titles) else "It is text"
            raise RatingsError(f"{source.name} has no sheet {quoted(name)} with data. {have}.")
        found += own
    return [grid for grid in source.grids if grid.sheet in found]


def find_tables(source: Grids, inquiry: Inquiry) -> Tables:
    options, ignored = inquiry.options, split_names(inquiry.options.ignore)
    grids = [grid for grid in source.grids if len(source.grids) == 1 or not grid.is_called(ignored)]
    if not grids:
        raise RatingsError(f"{source.name} is empty. It needs a header row and some readings.")
    chosen = set(grids if options.sheet is None else chosen_sheets(source, options.sheet))
    is_only_file = len({grid.file for grid in source.grids}) == 1
    placed: list[Placed] = []
    broken: list[tuple[Placed, RatingsError]] = []
    for grid in grids:
        header = (
            options.header if grid in chosen and (len(grids) == 1 or not _is_apart(grid)) else None
        )
        own = grid, find_table(grid, inquiry.expected, header, is_only_file)
        try:
            cut(*own)
            placed.append(own)
        except RatingsError as error:
            broken.append((own, error))
    if not any(grid in chosen for grid, _ in placed):
        raise next(
            (e for (grid, _), e in broken if grid in chosen),
            RatingsError(f"--ignore leaves nothing of {source.name}."),
        )
    if len(placed) == 1 and not broken:
        return Tables(stack_of(placed), [])
    families = _families([each for each in placed if each[0] in chosen])
    ratings = _holding_ratings(families, inquiry, is_only_file)
    for own, problem in broken:
        if own[0] in chosen and _may_matter(own, ratings):
            raise RatingsError(f"{problem} {ignoring([short_name(own[0])], 'To leave it out')}")
    passed_over = _families([each for each in placed if each[0] not in chosen])
    return Tables(
        ratings,
        [each for each in families if each is not ratings and not is_rival(each, ratings, inquiry)]
        + [each for each in passed_over if _evidence(each, inquiry) < 2],
    )


def short_name(grid: Grid) -> str:
    """As --ignore takes it."""
    is_default = re.fullmatch(r"[^\W\d]+\d", grid.sheet)  # each workbook may have a Sheet1
    return grid.sheet if grid.name != grid.file and not is_default else grid.name


def _own_name(grid: Grid) -> str:
    return grid.sheet if grid.name != grid.file else grid.title.rpartition("/")[2]


def _is_apart(grid: Grid) -> bool:
    """Whether its name says that it is no reader's."""
    name = _own_name(grid)
    is_named = vocabulary.is_key_name(name) or vocabulary.is_about_the_study(name)
    return is_named and not (vocabulary.names_a_reader(name) or vocabulary.names_a_case(name))


def _signature(own: Placed) -> frozenset[str]:
    keys = heading_keys(cut(*own).cells.columns)
    return frozenset(
        shape(name) if vocabulary.names_a_reader(name) or vocabulary.names_a_case(name) else key
        for name, key in keys.items()
        if not (vocabulary.is_clutter(name) or is_bookkeeping(name))
    )


def _families(placed: Sequence[Placed]) -> list[Stack]:
    """A reader may have added a column, but not one that has a role."""
    by_signature: dict[frozenset[str], list[Placed]] = {}
    for own in placed:
        by_signature.setdefault(_signature(own), []).append(own)
    families: dict[frozenset[str], list[Placed]] = {}
    for signature in sorted(by_signature, key=len):
        like = (
            other
            for other in families
            if other < signature and len(other) >= max(2, 0.6 * len(signature))
            if not any(role_of(key) or vocabulary.is_answer(key) for key in signature - other)
        )
        families.setdefault(next(like, signature), []).extend(by_signature[signature])
    order, stacks = {grid: at for at, (grid, _) in enumerate(placed)}, []
    for family in families.values():
        family.sort(key=lambda own: order[own[0]])
        # The truth may be in a file just like the readers', and a word in every name says nothing.
        apart = [own for own in family if _is_apart(own[0])]
        if 2 * len(apart) > len(family):
            apart = []
        stacks += [
            stack_of([own for own in family if own not in apart]),
            *(stack_of([own]) for own in apart),
        ]
    return sorted(stacks, key=lambda stack: order[stack.placed[0][0]])


def _evidence(stack: Stack, inquiry: Inquiry) -> float:
    """How strongly a stack seems to hold ratings: 2 for scores, and 1 more for readers."""
    columns = [column for column in stack.columns if not column.is_part]
    names = [column.name for column in columns]
    valued = [
        c for c in columns if c.scale not in {"none", "fine"} and not vocabulary.is_clutter(c.name)
    ]
    valued = [
        c
        for c in valued
        if not (vocabulary.is_descriptor(c.name) or vocabulary.is_position(c.name))
    ]
    tests = (vocabulary.names_a_reader, vocabulary.names_a_case)
    in_headings = max(sum(map(test, names)) for test in tests) > 1
    has_scores = (
        in_headings
        or len(valued) > 4
        or bool(answer_columns(names))
        or any(role_of(name) == "score" or inquiry.role_given_to(name) == "score" for name in names)
        or any(vocabulary.is_answer(c.name) or vocabulary.is_correctness(c.name) for c in valued)
    )
    has_readers = (in_headings or len(stack.placed) > 1) or any(
        c.suggests == "reader" or inquiry.role_given_to(c.name) == "reader" for c in columns
    )
    is_apart = all(_is_apart(grid) for grid, _ in stack.placed)
    is_tiny = stack.sheet.cells.size < 20 * len(stack.placed)  # a legend, or a list of readers
    return 2 * has_scores + has_readers * (1 + (not has_scores) / 2) - 1.5 * is_apart - is_tiny


def is_rival(stack: Stack, ratings: Stack, inquiry: Inquiry) -> bool:
    return inquiry.has_asked("tables") and _evidence(stack, inquiry) >= min(
        3, _evidence(ratings, inquiry)
    )


def _holding_ratings(families: list[Stack], inquiry: Inquiry, is_only_file: bool) -> Stack:
    evidence = [_evidence(stack, inquiry) for stack in families]
    best = max(evidence)
    rivals = [stack for stack, own in zip(families, evidence, strict=True) if own >= min(best, 3)]
    rivals.sort(key=lambda stack: -len(stack.sheet.cells))
    if best < 2:
        # With no names to go by: a key has each case once, and ratings have it many times.
        rivals.sort(key=lambda stack: -stack.sheet.cells.size)
        rivals = [s for s in rivals if 1.5 * s.sheet.cells.size > rivals[0].sheet.cells.size]
    if len(rivals) > 1:
        inquiry.ask(
            "tables",
            "Which of these hold the ratings? Their headings differ, so they were not put "
            "together. If they belong together, give them the same headings.",
            rivals[:8],
            (only(stack, rivals, is_only_file) for stack in rivals[:8]),
        )
    return rivals[0]


def only(stack: Stack, among: Sequence[Stack], is_only_file: bool) -> Choice:
    if is_only_file:
        sheets = [grid.sheet for grid, _ in stack.placed]
        return Choice(f"Only {listed(map(quoted, sheets), most=3)}", {"sheet": as_list(sheets)})
    others = [short_name(g) for other in among if other is not stack for g, _ in other.placed]
    return ignoring(others, f"Only {stack.name}")


def _may_matter(own: Placed, ratings: Stack) -> bool:
    """Of a table that cannot be read."""
    grid, table = own
    if vocabulary.is_about_the_study(_own_name(grid)):
        return False
    names = [name for name in headings(grid, table.header) if name]
    theirs = set(map(name_key, ratings.sheet.cells.columns))
    n_known = sum(bool(role_of(name)) or name_key(name) in theirs for name in names)
    return n_known > 1 or (n_known > 0 and _is_apart(grid))
