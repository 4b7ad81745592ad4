"""The columns on which a key can be joined to the ratings."""

from collections.abc import Sequence
from dataclasses import dataclass

from readerlab.ratings.cutting.joins import Key, comparable
from readerlab.ratings.cutting.stacks import Stack
from readerlab.ratings.cutting.table import ROW
from readerlab.ratings.inference.inquiry import Inquiry
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.evidence import Column, share_told_apart
from readerlab.ratings.sheets.roles import is_patient, name_key, role_of

_FEW = 5  # labels, which any two columns of small numbers share


@dataclass(frozen=True)
class _Match:
    ours: Column
    theirs: Column
    is_loose: bool
    rank: tuple[float, ...]

    @property
    def may_be_a_code(self) -> bool:
        """Image 12 need not be patient 12."""
        is_by_number = self.is_loose or self.ours.kind == "number"
        is_coded = vocabulary.may_name_a_code(self.ours.name)
        return is_by_number and is_coded and is_patient(self.theirs.name)

    def rivals(self, other: "_Match") -> bool:
        """Whether the other is as good, and pairs one of these columns with something else."""
        shares_one = (other.ours is self.ours) != (other.theirs is self.theirs)
        if other.rank != self.rank or not shares_one:
            return False
        return not (self.ours.is_same_as(other.ours) and self.theirs.is_same_as(other.theirs))


@dataclass(frozen=True)
class Offer:
    key: Key
    rank: tuple[float, ...]  # how sure the match is
    unlike: tuple[Column, Column] | None  # ours and theirs, if only their numbers match


def find_key(
    stack: Stack, columns: Sequence[Column], score: Column, inquiry: Inquiry
) -> Offer | None:
    """On the fewest columns that tell its rows apart or, if it has no labels, by row."""
    own = [column for column in stack.columns if not inquiry.is_ignored(column.name)]
    matches = _matches(columns, own, inquiry)
    chosen: list[_Match] = []
    for match in matches:
        on = [each.theirs for each in chosen]
        is_taken = any(match.ours is each.ours or match.theirs is each.theirs for each in chosen)
        if is_taken or (on and share_told_apart(on, len(match.theirs.cells)) == 1):
            continue
        if any(map(match.rivals, matches)):
            return None
        chosen.append(match)
    if not chosen and all(column.origin != "row" for column in columns):
        return None
    on, taken = [each.theirs for each in chosen], {name_key(c.name) for c in [*columns, score]}
    take = {
        c.name: f"{c.name} in {stack.title}" if name_key(c.name) in taken else c.name
        for c in own
        if c not in on and c.kind != "empty" and not c.is_part and _is_of_the_key(c, on)
    }
    names = {each.theirs.name: each.ours.name for each in chosen} or {ROW: ROW}
    is_loose = any(each.is_loose for each in chosen)
    unlike = next(((m.ours, m.theirs) for m in chosen if m.may_be_a_code), None)
    key = Key(stack.tables, names, take, is_loose, "keep")
    return Offer(key, chosen[0].rank if chosen else (), unlike) if take else None


def _is_of_the_key(column: Column, on: list[Column]) -> bool:
    """A truth that contradicts itself is taken too, so that the rows can be named."""
    return not on or column.named_role == "truth" or column.mostly_follows(*on)


def _matches(ours: Sequence[Column], theirs: Sequence[Column], inquiry: Inquiry) -> list[_Match]:
    """The best first."""
    given = [c for c in ours if inquiry.role_given_to(c.name) in {"case", "reader"}]
    ours = [c for c in ours if c.origin != "row" and (c in given or _may_join(c))]
    ours = [column for column in ours if column.n_levels > 1]
    found = (_match(one, other, inquiry) for other in filter(_may_join, theirs) for one in ours)
    return sorted(filter(None, found), key=lambda match: match.rank, reverse=True)


def _may_join(column: Column) -> bool:
    if column.is_part or column.suggests in {"case", "reader", "modality", "criterion"}:
        return column.kind != "empty" and (column.scale != "fine" or column.can_label)
    is_answer = column.is_named(role_of, vocabulary.is_truth_name, vocabulary.is_answer)
    is_aside = column.is_named(vocabulary.is_descriptor, vocabulary.is_clutter)
    return not (is_answer or is_aside) and column.scale != "binary" and column.can_label


def _match(ours: Column, theirs: Column, inquiry: Inquiry) -> _Match | None:
    role = inquiry.role_given_to(ours.name) or ours.suggests
    is_same_name = name_key(ours.name) == name_key(theirs.name)
    is_same_role = role is not None and role == theirs.suggests
    is_counter = any(vocabulary.is_counter_name(c.name) and not c.is_part for c in (ours, theirs))
    exact = _overlap(ours, theirs, loosely=False)
    share = exact if exact == 1 else max(exact, _overlap(ours, theirs, loosely=True))
    if is_same_name or is_same_role or ours.kind == theirs.kind == "text":
        is_enough = share >= 0.5 or (share > 0 and share * ours.n_levels >= 0.8 * theirs.n_levels)
    else:
        is_enough = share >= 0.8 and ours.n_levels > _FEW and theirs.can_label and not is_counter
    rank = (not is_counter, ours.n_levels > _FEW, is_same_name, is_same_role, exact == share)
    rest = (role == "case", theirs.suggests == "case", ours.is_part, share)
    return _Match(ours, theirs, share > exact, (*rank, *rest)) if is_enough else None


def _overlap(ours: Column, theirs: Column, loosely: bool) -> float:
    """The share of the ratings' labels that the key has, unless two of either would become one."""
    mine, other = map(set, comparable(ours.labels, theirs.labels, loosely))
    is_faithful = len(mine) == ours.n_levels and len(other) == theirs.n_levels
    return len(mine & other) / len(mine) if is_faithful else 0.0
