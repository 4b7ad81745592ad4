"""JAFROC workbooks: a sheet of truth, one of false marks and one of marks on lesions."""

import io
from itertools import chain, product

import numpy as np
import pandas as pd

from readerlab.core.errors import RatingsError
from readerlab.core.options import split_names
from readerlab.ratings.sheets.cells import cell_text
from readerlab.ratings.sheets.sheet import Sheet

_READING = ["reader", "modality", "case"]
_SHEETS = {  # by the titles that each may have
    ("TRUTH",): ["case", "lesion", "weight", "readers", "modalities", "paradigm"],
    ("FP", "NL"): [*_READING, "score"],
    ("TP", "LL"): [*_READING, "lesion", "score"],
}


def read(name: str, grids: dict[str, pd.DataFrame]) -> Sheet | None:
    """None unless the workbook has those three sheets. Headings vary, so columns go by position."""
    titles = {title.upper(): title for title in grids}
    found = [next((titles[t] for t in names if t in titles), "") for names in _SHEETS]
    if not all(found):
        return None
    truth, false, true = map(_by_position, (grids[title] for title in found), _SHEETS.values())
    paradigm = truth["paradigm"].iloc[0].upper() if len(truth) else ""
    if truth.empty or paradigm not in {"", "ROC", "FROC"}:
        raise RatingsError(
            f"{name} is a JAFROC workbook "
            f"{f'of the {paradigm} paradigm' if paradigm else 'with no cases'}, which is not "
            "read. Save it as one row per reading; for LROC, add a 'localized' column."
        )
    parts = zip((false.assign(lesion="0"), true), found[1:], strict=True)
    marks = pd.concat([own.set_axis([f"{r} of {of}" for r in own.index]) for own, of in parts])
    is_diseased = (truth["lesion"] != "0").groupby(truth["case"]).any()
    if (unknown := ~marks["case"].isin(is_diseased.index)).any():
        raise RatingsError(
            f"{name}, row {unknown.idxmax()}: case {marks['case'][unknown].iloc[0]} is not in "
            f"{found[0]}. Add it there."
        )
    is_in_place = marks["case"].map(is_diseased) == (marks["lesion"] != "0")
    fits_roc = is_in_place.all() and not marks.duplicated(_READING).any()
    is_complete = len(marks) == marks["reader"].nunique() * marks["modality"].nunique() * len(truth)
    seems_roc = not paradigm and fits_roc and truth["case"].is_unique
    if seems_roc and not is_complete:
        raise RatingsError(
            f"{name} has at most one score per reading, and some readings have none. These may be "
            "missing from an ROC study, or unmarked in an FROC one. Say which: write ROC or FROC "
            f"in column F of sheet {found[0]}, in the row of its first case."
        )
    if paradigm == "ROC" or seems_roc:
        if not fits_roc:
            raise RatingsError(
                f"{name} says ROC, but a reading has several scores or stands on the wrong sheet. "
                "Give each reading one row: non-diseased cases in FP, diseased ones in TP."
            )
        marks["truth"] = marks["case"].map(is_diseased).astype(int)
        return Sheet(name, marks.drop(columns="lesion"))
    reads = [
        (*read, row.case)
        for row in truth.drop_duplicates("case").itertuples()
        for read in product(split_names(str(row.readers)), split_names(str(row.modalities)))
    ]
    unmarked = pd.DataFrame(reads, [f"of {found[0]}"] * len(reads), _READING)
    cells = pd.concat([marks, unmarked.assign(lesion="0", score="")]).astype(object)
    lesions = Sheet(f"{name}, sheet {found[0]}", truth[["case", "lesion", "weight"]])
    return Sheet(name, cells, lesions=lesions, lists_reads=bool(reads))


def _by_position(grid: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    cells = grid.reindex(columns=range(len(columns))).set_axis(columns, axis=1)
    table = cells.map(cell_text).astype(object)
    return table[(table != "").any(axis=1)].iloc[1:]


def write(marks: pd.DataFrame, lesions: pd.DataFrame, paradigm: str) -> bytes:
    """The newer layout, for a fully crossed study.

    Those programs want whole numbers for cases and lesions, so both are numbered anew and a
    fourth sheet has the key. `marks` has lesion '0' for a false mark, and no score where a reading
    has no marks.
    """
    from openpyxl import Workbook

    for role in ("reader", "modality"):
        if any("," in label for label in marks[role].unique()):
            raise RatingsError(
                f"A JAFROC workbook cannot hold a {role} with a comma in its name. Rename it."
            )
    lesions = lesions.iloc[np.argsort(lesions["lesion"].to_numpy() != "0", kind="stable")]
    place = lesions.groupby("case", observed=True).cumcount() + 1
    key = lesions.assign(
        case_id=pd.factorize(lesions["case"])[0] + 1,
        lesion_id=np.where(lesions["lesion"] == "0", 0, place),
    )
    case_ids = key[["case", "case_id"]].drop_duplicates()
    scored = marks.dropna(subset="score").merge(case_ids, on="case")
    false, true = scored[scored["lesion"] == "0"], scored[scored["lesion"] != "0"]
    true = true.merge(key[["case", "lesion", "lesion_id"]], on=["case", "lesion"])
    truth = key[["case_id", "lesion_id", "weight"]].assign(
        readers=",".join(marks["reader"].unique()),
        modalities=",".join(marks["modality"].unique()),
        paradigm=pd.Series([paradigm, "FCTRL"], key.index[:2]),
    )
    ids, ours = ["ReaderID", "ModalityID", "CaseID"], ["reader", "modality", "case_id"]
    labels = key[["case_id", "lesion_id", "case", "lesion"]]
    sheets = {
        "TRUTH": (["CaseID", "LesionID", "Weight", "ReaderID", "ModalityID", "Paradigm"], truth),
        "FP": ([*ids, "FP_Rating"], false[[*ours, "score"]]),
        "TP": ([*ids, "LesionID", "TP_Rating"], true[[*ours, "lesion_id", "score"]]),
        # RJafroc expects its three sheets to come first in the alphabet.
        "Your labels": (["CaseID", "LesionID", "Case", "Lesion"], labels),
    }
    book = Workbook()
    del book["Sheet"]
    for title, (headings, table) in sheets.items():
        sheet = book.create_sheet(title)
        for row in [headings, *table.astype(object).where(table.notna(), None).to_numpy().tolist()]:
            sheet.append(row)
        for cell in chain(*sheet.iter_rows()):
            if isinstance(cell.value, str):
                cell.data_type = "s"  # a label that starts with = is no formula
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()
