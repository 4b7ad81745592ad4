"""Ratings as a tidy table, or in another program's format so that a reviewer can check them."""

import math
from dataclasses import replace

import pandas as pd

from readerlab.analysis.choose import read_with
from readerlab.analysis.common.clusters import shared_patient
from readerlab.analysis.convert.tidy import tidy_table
from readerlab.analysis.detection.items import localized_column, marked_items, rated_items
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.phrases import quoted
from readerlab.core.result import Note
from readerlab.ratings.exchange import imrmc, jafroc
from readerlab.ratings.hits import NO_LESION
from readerlab.ratings.marks import READING
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sheets.csv_text import csv_bytes
from readerlab.ratings.sources import Source
from readerlab.ratings.table import Ratings


def converted(
    source: Source, reading: ReadOptions, options: MrmcOptions, suffix: str
) -> tuple[bytes, Ratings]:
    """The new file's content, and the ratings with their notes."""
    if suffix not in {".csv", ".imrmc", ".xlsx"}:
        raise OptionError(
            "End the new file's name in .csv for the tidy table, .imrmc for iMRMC, or .xlsx for "
            "JAFROC."
        )
    ratings = read_with(
        source, reading, vars(options), "table" if suffix == ".csv" else "detection"
    )
    if suffix == ".csv":
        table, ratings = tidy_table(ratings, options)
        return csv_bytes(table), ratings
    content, notes = _for_another_program(ratings, options, suffix)
    return content, replace(ratings, sheet=replace(ratings.sheet, notes=notes))


def _for_another_program(
    ratings: Ratings, options: MrmcOptions, suffix: str
) -> tuple[bytes, tuple[Note, ...]]:
    """Scores are written so that higher means disease."""
    is_marks = ratings.sheet.lesions is not None
    metric = "auc" if not is_marks else "highest" if suffix == ".imrmc" else "wafroc1"
    items = (marked_items if is_marks else rated_items)(ratings, options, metric)
    notes = items.ratings.sheet.notes
    if column := localized_column(ratings):
        message = (
            f"The new file has no place for {quoted(column)}, so other programs will give the AUC "
            "and not the LROC area. Compare them with --metric auc."
        )
        notes = (*notes, Note("localisation_lost", message, caution=True))
    if patient := shared_patient(ratings):
        message = (
            f"Several cases share a {patient}. The new file has no place for that, so other "
            "programs will take them as independent. Compare them with --cluster case."
        )
        notes = (*notes, Note("shared_patient", message, caution=True))
    table = items.frame.astype(dict.fromkeys(READING, str)).assign(
        truth=items.frame["diseased"].astype(int)
    )
    if suffix == ".xlsx" and items.marks:
        _require_crossed(items.marks.reads)
        return jafroc.write(
            pd.concat([items.marks.reads, items.marks.marks]), items.marks.lesions, "FROC"
        ), notes
    if table.duplicated(READING).any():
        raise AnalysisError(
            f"{ratings.sheet.name} has several scores per case, which that format cannot hold."
        )
    if is_marks:
        unmarked = table["score"] == -float("inf")
        table["score"] = table["score"].mask(unmarked, table["score"][~unmarked].min() - 1)
        notes = (
            *notes,
            Note(
                "highest_rating",
                "Each case got the score of its most suspicious mark, and an unmarked one less "
                "than any.",
            ),
        )
    if suffix == ".imrmc":
        return imrmc.write(table), notes
    _require_crossed(table)
    table["lesion"] = table["truth"].map({0: NO_LESION, 1: "1"})
    lesions = table.drop_duplicates("case")[["case", "lesion", "truth"]].rename(
        columns={"truth": "weight"}
    )
    return jafroc.write(table, lesions, "ROC"), notes


def _require_crossed(reads: pd.DataFrame) -> None:
    if len(reads) < math.prod(reads[name].nunique() for name in READING):
        raise AnalysisError(
            "A JAFROC workbook needs every reader to have read every case under every modality. "
            "Write an .imrmc file."
        )
