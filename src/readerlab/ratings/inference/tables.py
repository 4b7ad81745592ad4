"""Which of the files and sheets hold the ratings."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from readerlab.core.doubts import Choice, as_list, ignoring
from readerlab.core.errors import RatingsError
from readerlab.core.options import split_names
from readerlab.core.phrases import listed, quoted
from readerlab.ratings.cutting.headings import headings, shape
from readerlab.ratings.cutting.stacks import Placed, Stack, cut, find_table, heading_keys, stack_of
from readerlab.ratings.inference.inquiry import Inquiry, naming
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.evidence import Column, in_words
from readerlab.ratings.sheets.roles import (
    answer_columns,
    is_bookkeeping,
    matching,
    name_key,
    role_of,
)
from readerlab.ratings.sheets.words import NO, YES
from readerlab.ratings.sources.grids import Grid, Grids

_SHOWN = 6
_COPY = re.compile(
    r"( ?\(\d\)|[ _-]+(copy|kopie|copie|copia|backup)( ?\(?\d\)?)?)(?=\.\w+$)", re.IGNORECASE
)
Broken = list[tuple[Placed, RatingsError]]


def find_tables(source: Grids, inquiry: Inquiry) -> tuple[Stack, list[Stack]]:
    """The ratings, and the others, which may hold the truth or a key."""
    grids = source.grids if len(source.grids) == 1 else source.less(inquiry.ignored)
    grids = _less_copies(grids, inquiry)
    chosen = set(source.sheets(inquiry.options.sheet)).intersection(grids)
    if not chosen:
        raise RatingsError(f"{source.name} is empty. It needs a header row and some readings.")
    placed, broken = _cut_all(source, grids, chosen, inquiry)
    if len(placed) == 1 and not broken:
        return stack_of(placed), []
    families = _families([each for each in placed if each[0] in chosen], inquiry)
    ratings, *rivals = _holding_ratings(families, inquiry)
    for own, problem in broken:
        if own[0] in chosen and _may_matter(own, ratings):
            remedy = ignoring([_short_name(own[0])], "To leave it out")
            raise RatingsError(f"{problem.message} {remedy.message}")
    if rivals:
        _ask_which([ratings, *rivals][:_SHOWN], source, inquiry)
    passed_over = _families([each for each in placed if each[0] not in chosen], inquiry)
    others = [each for each in families if all(each is not o for o in (ratings, *rivals))]
    return ratings, others + [each for each in passed_over if _evidence(each, inquiry) < 2]


def _less_copies(grids: list[Grid], inquiry: Inquiry) -> list[Grid]:
    """As a second download or a backup leaves them."""
    by_name = {grid.file + grid.sheet: grid for grid in grids if not _COPY.search(grid.file)}
    copies = {
        grid.file: by_name[key].file
        for grid in grids
        if _COPY.search(grid.file) and (key := _COPY.sub("", grid.file) + grid.sheet) in by_name
    }
    for copy, original in copies.items():
        choices = [ignoring([copy], f"Use {original}"), ignoring([original], f"Use {copy}")]
        choices.append(Choice("If both count, rename one to say what it is"))
        inquiry.ask("copy", f"{copy} seems to be a copy of {original}. Which counts?", [], choices)
    return [grid for grid in grids if grid.file not in copies]


def _cut_all(
    source: Grids, grids: list[Grid], chosen: set[Grid], inquiry: Inquiry
) -> tuple[list[Placed], Broken]:
    placed: list[Placed] = []
    broken: Broken = []
    is_only_file = source.is_one_file and not source.folder
    for grid in grids:
        is_meant = grid in chosen and (len(grids) == 1 or not is_apart(grid))
        header = inquiry.options.header if is_meant else None
        own = grid, find_table(grid, inquiry.expected, header, is_only_file)
        try:
            cut(*own)
            placed.append(own)
        except RatingsError as error:
            broken.append((own, error))
    if not any(grid in chosen for grid, _ in placed):
        raise next(error for (grid, _), error in broken if grid in chosen)
    return placed, broken


def _short_name(grid: Grid) -> str:
    """As `ignore` takes it."""
    is_default = re.fullmatch(r"[^\W\d]+\d", grid.sheet)  # each workbook may have a Sheet1
    return grid.sheet if grid.name != grid.file and not is_default else grid.name


def leaving_out(stacks: Sequence[Stack], meaning: str) -> Choice:
    return ignoring(dict.fromkeys(_short_name(g) for s in stacks for g, _ in s.placed), meaning)


def is_apart(grid: Grid) -> bool:
    """Whether its name says that it is no reader's."""
    name = grid.title
    tests = (vocabulary.is_key_name, vocabulary.is_about_the_study, vocabulary.is_derived)
    is_named = any(test(name) for test in tests) and name.casefold() not in YES | NO
    return is_named and not vocabulary.names_a_reader_or_case(name)


def _signature(own: Placed, aliases: Sequence[str]) -> frozenset[str]:
    names = cut(*own).cells.columns
    if any(matching(name, aliases) for name in names):
        return frozenset(aliases)
    return frozenset(
        shape(name) if vocabulary.names_a_reader_or_case(name) else key
        for name, key in heading_keys(names).items()
        if not (vocabulary.is_clutter(name) or is_bookkeeping(name))
    )


def _families(placed: Sequence[Placed], inquiry: Inquiry) -> list[Stack]:
    """Tables with like headings. A reader may have added a column, but not one that has a role."""
    aliases = _aliases(placed, inquiry)
    inquiry.has_aliases |= bool(aliases)
    by_signature: dict[frozenset[str], list[Placed]] = {}
    for own in placed:
        by_signature.setdefault(_signature(own, aliases), []).append(own)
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
        apart = _apart_from(family)
        stacks += [stack_of([own], aliases) for own in family if own[0] in apart]
        stacks += [stack_of([own for own in family if own[0] not in apart], aliases)]
    return sorted(stacks, key=lambda stack: order[stack.placed[0][0]])


def _aliases(placed: Sequence[Placed], inquiry: Inquiry) -> list[str]:
    """The names in `score`, if they are what different tables call their one column of scores."""
    names = split_names(inquiry.given.get("score"))
    counts = [sum(bool(matching(n, cut(*own).cells.columns)) for n in names) for own in placed]
    return names if len(names) > 1 and max(counts, default=0) == 1 else []


def _apart_from(family: list[Placed]) -> set[Grid]:
    """The truth, or a summary, may be in a table just like the readers'.

    A word is not enough: 'Reference' and 'Mean filter' may be conditions, and GT a reader.
    """
    tests = (vocabulary.is_wholly_truth, vocabulary.is_wholly_about)
    found = {grid for grid, _ in family if any(test(grid.title) for test in tests)}
    named = [own for own in family if is_apart(own[0]) or vocabulary.may_name_classes(own[0].title)]
    if 2 * len(named) <= len(family):  # a word in most names says nothing
        found |= {own[0] for own in named if _is_two_valued(own)}
    return found if len(found) < len(family) else set()


def _is_two_valued(own: Placed) -> bool:
    columns = [column for column in stack_of([own]).columns if column.suggests != "case"]
    return all(len(column.texts) <= 2 for column in columns if _may_be_scores(column))


def _may_be_scores(column: Column) -> bool:
    tests = (vocabulary.is_clutter, vocabulary.is_descriptor, vocabulary.is_position)
    return column.scale not in {"none", "fine"} and not column.is_named(*tests)


def _evidence(stack: Stack, inquiry: Inquiry) -> float:
    """How strongly a stack seems to hold ratings: 2 for scores, and 1 more for readers."""
    columns = [column for column in stack.columns if not column.is_part]
    names = [column.name for column in columns]
    valued = [column.name for column in columns if _may_be_scores(column)]
    given = set(map(inquiry.role_given_to, names))
    tests = (vocabulary.names_a_reader, vocabulary.names_a_case)
    in_headings = max(sum(map(test, names)) for test in tests) > 1
    has_scores = (
        in_headings
        or len(valued) > 4
        or "score" in {*given, *map(role_of, names)}
        or bool(answer_columns(names))
        or any(vocabulary.is_answer(name) or vocabulary.is_correctness(name) for name in valued)
    )
    has_readers = in_headings or len(stack.placed) > 1
    has_readers |= "reader" in {*given, *(column.suggests for column in columns)}
    are_apart = all(is_apart(grid) for grid, _ in stack.placed)
    is_tiny = stack.sheet.cells.size < 20 * len(stack.placed)  # a legend, or a list of readers
    found = 2 + has_readers if has_scores else 1.5 * has_readers
    return found - 1.5 * are_apart - is_tiny


def _holding_ratings(families: list[Stack], inquiry: Inquiry) -> list[Stack]:
    """Those with the best claim, the largest first."""
    evidence = [_evidence(stack, inquiry) for stack in families]
    best = [stack for stack, own in zip(families, evidence, strict=True) if own == max(evidence)]
    best.sort(key=lambda stack: -stack.sheet.cells.size)
    # With no names to go by: a key has each case once, and ratings have it many times.
    least = best[0].sheet.cells.size / 1.5 if max(evidence) < 2 else 0
    return [stack for stack in best if stack.sheet.cells.size > least]


def _ask_which(rivals: list[Stack], source: Grids, inquiry: Inquiry) -> None:
    choices = []
    for stack in rivals:
        if source.is_one_file:
            sheets = [grid.sheet for grid, _ in stack.placed]
            meaning = f"Only {listed(map(quoted, sheets), most=3)}"
            choices.append(Choice(meaning, {"sheet": as_list(sheets)}))
        else:
            choices.append(leaving_out([o for o in rivals if o is not stack], f"Only {stack.name}"))
    question = (
        "Which of these hold the ratings? Their headings differ, so they were not put together."
    )
    inquiry.ask("tables", question, rivals, [*choices, *ways_to_stack(*rivals[:2])])


def ways_to_stack(one: Stack, other: Stack) -> Iterator[Choice]:
    """For tables that are alike but for what they call the scores."""

    def own(stack: Stack, rival: Stack) -> Iterator[Column]:
        for c in (c for c in stack.columns if not (c.is_part or rival.sheet.column(c.name))):
            is_unknown = len(c.texts) > 1 and not (c.suggests or vocabulary.is_clutter(c.name))
            if is_unknown or c.named_role == "score":
                yield c

    pairs = [(a, b) for a, b in product(own(one, other), own(other, one)) if a.shares_scale_with(b)]
    for pair in pairs if len(pairs) <= 3 else ():
        yield naming(f"Both, with the scores in {in_words(pair)}", score=pair)
    yield Choice("If they belong together in another way, give them the same headings")


def _may_matter(own: Placed, ratings: Stack) -> bool:
    """Of a table that cannot be read."""
    grid, table = own
    if vocabulary.is_about_the_study(grid.title):
        return False
    names = [name for name in headings(grid, table.header) if name]
    theirs = set(map(name_key, ratings.sheet.cells.columns))
    n_known = sum(bool(role_of(name)) or name_key(name) in theirs for name in names)
    is_larger = grid.cells.size > ratings.sheet.cells.size and not is_apart(grid)
    return is_larger or n_known > 1 or (n_known > 0 and is_apart(grid))
