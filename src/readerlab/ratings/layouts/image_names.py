"""The condition or the truth within an image's name, as in P01_FBP.png."""

from dataclasses import dataclass

from readerlab.core.errors import RatingsError
from readerlab.core.phrases import quoted
from readerlab.ratings.cutting.names import Part, split_into_parts, without_file_type
from readerlab.ratings.cutting.table import Labels, label_columns, parts_of
from readerlab.ratings.inference.draft import Draft
from readerlab.ratings.mapping.account import Account
from readerlab.ratings.mapping.applying import Applying
from readerlab.ratings.mapping.entries import Role
from readerlab.ratings.mapping.layout import SheetLayout, Stage
from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.cells import distinct_texts
from readerlab.ratings.sheets.evidence import Column
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.sheets.words import NO, YES

_MOST_NAMES = 20_000
_CLASSES = {word for word in YES | NO if len(word) > 2 and word.isalpha()} - {"non"}


# Saved mappings have this entry straight after the keys.
@dataclass(frozen=True)
class ImageNames(SheetLayout, stage=Stage.TRUTH, rank=60, written_at=31):
    split: dict[str, Labels]  # for a column, by name

    @classmethod
    def recognise(cls, draft: Draft) -> None:
        design, inquiry, case = draft.design, draft.inquiry, draft.design.of("case")
        if len(case) != 1 or inquiry.request.is_own or draft.is_trials or "case" in inquiry.given:
            return
        if case[0].kind != "text" or case[0].is_part or case[0].n_levels > _MOST_NAMES:
            return
        is_compared = design.of("modality") or any(
            c.suggests == "modality" for c in design.unplaced
        )
        needs_none = is_compared or design.fixed or inquiry.request.purpose == "detection"
        labels = {} if needs_none else _find_conditions(case[0])
        role: Role = "modality" if labels else "truth"
        if not labels and inquiry.seeks_truth and not draft.has_answers and not draft.is_marks:
            labels = {} if vocabulary.is_quality(draft.about) else _find_truth_in_names(case[0])
        if labels:
            draft.adopt(layout := cls({case[0].name: labels}))
            own_case, other = map(draft.column, layout.parts())
            design.roles |= {"case": [own_case], role: [other]}

    def parts(self) -> list[str]:
        return parts_of(own for labels in self.split.values() for own in labels.values())

    def apply(self, sheet: Sheet, applying: Applying) -> Sheet:
        """The parts take the column's place."""
        for name, labels in self.split.items():
            known = {image.casefold(): own for image, own in labels.items()}
            codes, texts = distinct_texts(sheet.cells[column := sheet.mapped(name)])
            if unknown := [text for text in texts if text and text.casefold() not in known]:
                raise RatingsError(
                    f"{sheet.name}: the mapping does not say how to split {quoted(unknown[0])} in "
                    f"column {quoted(column)}. Add it there, or save a new mapping."
                )
            own = [known.get(text.casefold(), {}) for text in texts]
            added = label_columns(parts_of(labels.values()), own, codes)
            sheet = sheet.without([column]).having(added)
        return sheet

    def tell(self, account: Account) -> None:
        for column, labels in self.split.items():
            origin = f"the names in column {quoted(column)}"
            account.origin_of_column |= dict.fromkeys(parts_of(labels.values()), origin)


def _find_conditions(case: Column) -> Labels:
    """Only where each case comes under several labels that sound like conditions or sessions."""
    is_named = (vocabulary.names_a_condition(x) or vocabulary.names_a_session(x) for x in case.seen)
    if case.n_levels < 8 or not any(is_named):
        return {}
    parts = split_into_parts([without_file_type(name) for name in case.labels])
    conditions = [part for part in parts if _holds_conditions(part)]
    cases = [part for part in parts if part not in conditions]
    if not cases or not conditions or 1.5 * len(set(_joined(cases))) > case.n_levels:
        return {}
    new = f"case in {case.name}", f"modality in {case.name}"
    rows = zip(case.labels, _joined(cases), _joined(conditions), strict=True)
    return {name: dict(zip(new, own, strict=True)) for name, *own in rows}


def _find_truth_in_names(case: Column) -> Labels:
    """As in present_001.png and absent_002.png."""
    found = {}
    for name in case.labels:
        classes = [word for word in vocabulary.words(name) if word in _CLASSES]
        if len(classes) != 1:
            return {}
        found[name] = {f"case in {case.name}": name, f"truth in {case.name}": classes[0]}
    said = {own[f"truth in {case.name}"] for own in found.values()}
    return found if said & YES and said & NO else {}


def _holds_conditions(part: Part) -> bool:
    labels = list(dict.fromkeys(part.labels))
    return len(labels) <= 12 and vocabulary.labels_suggest(labels) in {"modality", "repeat"}


def _joined(parts: list[Part]) -> list[str]:
    return [" ".join(labels) for labels in zip(*(part.labels for part in parts), strict=True)]
