"""The readers, cases and conditions that the user wants ignored."""

from dataclasses import dataclass

from readerlab.core.doubts import as_list
from readerlab.core.errors import RatingsError
from readerlab.core.mentions import mention
from readerlab.core.phrases import counted, listed, quoted
from readerlab.ratings.cutting.joins import UNMATCHED
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.mapping.applying import Applying
from readerlab.ratings.mapping.layout import SheetLayout, Stage
from readerlab.ratings.sheets.cells import is_among
from readerlab.ratings.sheets.evidence import Column
from readerlab.ratings.sheets.roles import matching
from readerlab.ratings.sheets.sheet import Sheet


@dataclass(frozen=True)
class LeaveOut(SheetLayout, stage=Stage.LAST, rank=70):
    leave_out: dict[str, tuple[str, ...]]  # column -> labels

    @classmethod
    def recognise(cls, draft: Draft) -> None:
        design, ignored, found = draft.design, draft.inquiry.ignored, {}
        names = [name.casefold() for name in ignored if not draft.sheet.column(name)]
        parts = [column for column in draft.columns if column.origin == "name"]
        roles = design.of("reader", "case", "modality", "criterion")
        for column in dict.fromkeys([*roles, *design.conditions, *parts]) if names else ():
            # Other punctuation than a comma counts, or '1.5 mGy' would take '15 mGy' with it.
            if own := [label for label in column.labels if _as_named(label, column) in names]:
                found[column.name] = tuple(own)
        if found:
            draft.enter(cls(found))
        if ignored and not draft.inquiry.doubts:
            _check_ignored(draft, found)

    def apply(self, sheet: Sheet, applying: Applying) -> Sheet:
        for name, labels in self.leave_out.items():
            is_out = is_among(sheet.cells[sheet.mapped(name)], labels)
            if is_out.all():
                raise RatingsError(f"{sheet.name}: without {listed(labels)}, no readings are left.")
            said = f"{counted(is_out.sum(), 'reading')} of {listed(map(quoted, labels))}"
            sheet = sheet.keeping(~is_out).noting("left_out", f"Not used: {said}.")
        return sheet


def _as_named(label: str, column: Column) -> str:
    """A list of names can hold no comma. '1,5 mGy' keeps its own if there is a '15 mGy'."""
    bare = as_list([label])
    return (label if bare != label and bare in column.labels else bare).casefold()


def _check_ignored(draft: Draft, left_out: dict[str, tuple[str, ...]]) -> None:
    """A misspelt name would leave in what was to be left out."""
    source = draft.source
    sheets = (s for grid in source.grids for s in (grid.ready, *grid.cuts.values()) if s)
    headings = list(dict.fromkeys(each for sheet in sheets for each in sheet.cells.columns))
    known = [UNMATCHED, *headings, *draft.sheet.cells.columns]
    known += [label for own in left_out.values() for label in own]
    for name in draft.inquiry.ignored:
        if not (matching(name, known) or source.has(name)):
            raise RatingsError(
                f"{source.name} has no column, sheet, file or label named {quoted(name)}, which "
                f"{mention('ignore')} asks for. Its columns are "
                f"{listed(map(quoted, headings), most=30)}."
            )
