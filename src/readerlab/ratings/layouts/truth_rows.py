"""The truth as one more reader in a table, as in iMRMC's files."""

from dataclasses import dataclass, replace

import numpy as np

from readerlab.core.doubts import Choice, as_list
from readerlab.core.errors import RatingsError
from readerlab.core.options import split_names
from readerlab.core.phrases import listed, quoted
from readerlab.ratings.cutting.joins import Key, join_key, labels_of
from readerlab.ratings.inference.design import Placement
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.inference.inquiry import naming
from readerlab.ratings.mapping.account import Account
from readerlab.ratings.mapping.applying import Applying
from readerlab.ratings.mapping.layout import SheetLayout, Stage
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.cells import is_among
from readerlab.ratings.sheets.evidence import Column
from readerlab.ratings.sheets.roles import matching, name_key
from readerlab.ratings.sheets.scores import NO_SCORE
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.sheets.words import NO, YES

_READERS = {"truth", "groundtruth", "goldstandard", "referencestandard", "answerkey"}


@dataclass(frozen=True)
class TruthRows(SheetLayout, stage=Stage.SCORES, rank=40):
    truth_rows: tuple[str, ...]  # the 'readers' whose scores are the truth

    @classmethod
    def recognise(cls, draft: Draft) -> None:
        """Before the design is settled, as the option `truth` may name such a row."""
        given = draft.inquiry.given
        if draft.sheet.column("truth", *split_names(given.get("truth"))) or draft.is_marks:
            return
        design = draft.find_design(replace(draft.inquiry, doubts=[]), are_all_joined=False)
        if len(reader := design.of("reader")) != 1 or not design.of("case"):
            return
        if labels := _truth_rows(draft, design, reader[0]):
            item = tuple(column.name for column in design.of("case", "criterion"))
            draft.adopt(cls(labels), reader=(reader[0].name,), case=item, score=(draft.score_name,))
            given["truth"] = "truth"

    def apply(self, sheet: Sheet, applying: Applying) -> Sheet:
        """Adds the column 'truth'. Each item, a case or a finding in it, has one."""
        score, item = applying.score(sheet), applying.headings(sheet, "case", "criterion")
        is_truth = is_among(sheet.cells[applying.headings(sheet, "reader")[0]], self.truth_rows)
        if is_truth.all() or not is_truth.any():
            raise RatingsError(f"{sheet.name} needs both rows of truth and rows of readings.")
        key = Key((), {name: name for name in item}, {score: "truth"})
        join = join_key(readings := sheet.keeping(~is_truth), sheet.keeping(is_truth), key)
        join.require_one_value(["truth"])
        if len(rows := np.flatnonzero(join.row < 0)):
            case = labels_of(readings, item, rows[:1])[0]
            raise RatingsError(f"{readings.place(rows[0])}: case {case} has no truth row. Add one.")
        return join.joined

    def tell(self, account: Account) -> None:
        account.origin_of_role["truth"] = f"the rows of {listed(map(quoted, self.truth_rows))}"


def _truth_rows(draft: Draft, design: Placement, reader: Column) -> tuple[str, ...]:
    inquiry = draft.inquiry
    if wanted := inquiry.given.get("truth"):
        return tuple(matching(wanted, reader.labels))
    is_imrmc = "modality" in design.roles  # whose older dialect calls that reader -1
    found = tuple(x for x in reader.labels if name_key(x) in _READERS or (x == "-1" and is_imrmc))
    has_truth = any(c.origin == "key" or c.named_role == "truth" for c in design.free)
    if found or has_truth or not inquiry.seeks_truth or "reader" in inquiry.given:
        return found
    found = tuple(_yes_or_no_readers(reader, draft.score))
    is_plain = bool(found) and vocabulary.is_key_name(found[0])
    why = "It has only yes and no, and the others have scores" if found else "It may be a surname"
    found = found or tuple(matching("key", reader.labels))
    if found and not (is_plain or inquiry.is_ignored(found[0])):
        yes = Choice("Yes", {"truth": as_list(found)})
        choices = [yes, naming("No, it is a reader", reader=[reader])]
        inquiry.ask("truth", f"Is {quoted(found[0])} the truth? {why}.", [reader], choices)
    return () if found and inquiry.is_ignored(found[0]) else found


def _yes_or_no_readers(reader: Column, score: Column) -> list[str]:
    """Those who only ever say yes or no, where the others use a scale."""
    if reader.n_levels < 3 or len(score.texts) < 4:
        return []
    n_other = np.bincount(reader.codes, ~score.is_among(YES | NO | NO_SCORE))
    n_no = np.bincount(reader.codes, score.is_among(NO))
    found = np.flatnonzero((n_other == 0) & (n_no > 1)).tolist()
    return [reader.all_texts[code] for code in found] if len(found) == 1 else []
