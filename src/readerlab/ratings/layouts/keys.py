"""The truth, a blinding key or an answer key in a table of its own, joined by case."""

from dataclasses import dataclass

from readerlab.core.doubts import UnclearError
from readerlab.core.phrases import counted, listed, quoted, when
from readerlab.numerics.arrays import BoolArray
from readerlab.ratings.cutting.joins import Join, Key, join_key
from readerlab.ratings.cutting.stacks import locate, stacked
from readerlab.ratings.cutting.table import ROW, Table
from readerlab.ratings.inference import side_tables
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.mapping.account import Account, tables_in_words
from readerlab.ratings.mapping.applying import Applying
from readerlab.ratings.mapping.layout import SheetLayout, Stage
from readerlab.ratings.sheets.cells import is_among
from readerlab.ratings.sheets.roles import name_key
from readerlab.ratings.sheets.scores import NO_SCORE
from readerlab.ratings.sheets.sheet import Sheet


@dataclass(frozen=True)
class Keys(SheetLayout, stage=Stage.SCORES, rank=30):
    keys: tuple[Key, ...]

    @classmethod
    def recognise(cls, draft: Draft) -> None:
        """Only the roles show which of the tables that can be joined are needed."""
        joins = side_tables.join_all(draft)

        def settle() -> None:
            if kept := side_tables.settle(draft, joins):
                draft.enter(cls(kept))

        draft.when_settled.append(settle)

    def names(self) -> list[str]:
        return [name for key in self.keys for name in key.on.values()]

    def tables(self, matched_by_row: bool = False) -> list[Table]:
        keys = [key for key in self.keys if ROW in key.on or not matched_by_row]
        return [table for key in keys for table in key.tables]

    def apply(self, sheet: Sheet, applying: Applying) -> Sheet:
        score, needed = applying.score(sheet), applying.mapping.names
        for key in self.keys:
            placed = locate(applying.source, key.tables)
            join = join_key(sheet, stacked(tables_in_words(placed), placed), key, placed)
            join.require_one_value(needed)
            is_scored, is_unmatched = (
                ~is_among(sheet.cells[score], NO_SCORE),
                join.unmatched(needed),
            )
            sheet = join.joined.noting("joined", _in_words(join, is_scored, applying))
            if (lost := is_unmatched & is_scored).any():
                if key.unmatched == "stop":
                    raise UnclearError(sheet.name, [join.doubt(lost, needed)])
                labels, is_left_out = join.unmatched_labels(lost), key.unmatched != "keep"
                said = f"{join.table.name} has nothing for {listed(labels, most=20)}."
                said += when(is_left_out, f" Left out: {counted(lost.sum(), 'reading')} of these.")
                sheet = sheet.noting("unmatched", said, caution=is_left_out)
            sheet = sheet if key.unmatched == "keep" else sheet.keeping(~is_unmatched)
        return sheet

    def tell(self, account: Account) -> None:
        for key in self.keys:
            place = tables_in_words(locate(account.source, key.tables), account.placed)
            for theirs, name in key.take.items():
                account.origin_of_column[name] = f"column {quoted(theirs)} of {place}"


def _in_words(join: Join, is_scored: BoolArray, applying: Applying) -> str:
    key, mapping = join.key, applying.mapping
    roles = {name: str(role) for role, own in mapping.roles.items() for name in own} | {ROW: "row"}
    by = listed(dict.fromkeys(roles.get(name, quoted(name)) for name in key.on.values()))
    placed, of_ratings = (locate(applying.source, each.tables) for each in (key, mapping))
    message = f"Joined {tables_in_words(placed, of_ratings)} by {by}"
    if unlike := [(a, b) for a, b in key.on.items() if name_key(a) != name_key(b)]:
        pairs = (f"its {quoted(a)} is the ratings' {quoted(b)}" for a, b in unlike)
        message += f" ({listed(pairs)})"
    message += when(key.loosely, ", whatever the labels' prefixes, endings and leading zeros")
    if unread := join.never_read(is_scored):
        noun = "case" if by == "case" else "row"
        how_many = counted(len(unread), f"{noun} there was", f"{noun}s there were")
        message += f"; {how_many} never read ({listed(unread)})"
    return f"{message}."
