"""Ratings as a tidy table, or in another program's format so that a reviewer can check them."""

import math

import pandas as pd

from readerlab.analysis.choose import read_with
from readerlab.analysis.common.clusters import shared_patient
from readerlab.analysis.convert.tidy import tidy_table
from readerlab.analysis.detection.items import localized_column, read_items
from readerlab.analysis.detection.metrics import METRICS
from readerlab.analysis.detection.options import DetectionOptions
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.mentions import mention
from readerlab.core.phrases import quoted
from readerlab.ratings.checking.hits import NO_LESION
from readerlab.ratings.checking.marks import READING
from readerlab.ratings.exchange import imrmc, jafroc
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sheets.csv_text import csv_bytes
from readerlab.ratings.sources import Source
from readerlab.ratings.table import Ratings


def converted(
    source: Source, reading: ReadOptions, options: DetectionOptions, suffix: str
) -> tuple[bytes, Ratings]:
    """The new file's content, and the ratings with their notes."""
    if suffix not in {".csv", ".imrmc", ".xlsx"}:
        raise OptionError(
            "End the new file's name in .csv for the tidy table, .imrmc for iMRMC, or .xlsx for "
            "JAFROC."
        )
    if suffix == ".csv":
        table, ratings = tidy_table(read_with(source, reading, vars(options), "table"), options)
        return csv_bytes(table), ratings
    ratings = read_with(source, reading, vars(options), "detection")
    is_marks = ratings.sheet.lesions is not None
    metric = "auc" if not is_marks else "highest" if suffix == ".imrmc" else "wafroc1"
    items = read_items(ratings, options, METRICS[metric])
    noted = _noting_losses(items.ratings, ratings)
    if suffix == ".xlsx" and (marks := items.marks):
        _require_crossed(marks.reads)
        return jafroc.write(pd.concat([marks.reads, marks.marks]), marks.lesions, "FROC"), noted
    # The items' scores run so that higher means disease.
    table = items.frame.astype(dict.fromkeys(READING, str))
    table["truth"] = table["diseased"].astype(int)
    if table.duplicated(READING).any():
        raise AnalysisError(
            f"{ratings.sheet.name} has several scores per case, which that format cannot hold."
        )
    if is_marks:
        unmarked = table["score"] == -math.inf
        table["score"] = table["score"].mask(unmarked, table["score"][~unmarked].min() - 1)
        noted = noted.noting(
            "highest_rating",
            "Each case got the score of its most suspicious mark, and an unmarked one less than "
            "any.",
        )
    return imrmc.write(table) if suffix == ".imrmc" else _roc_workbook(table), noted


def _noting_losses(ratings: Ratings, as_read: Ratings) -> Ratings:
    if column := localized_column(as_read):
        message = (
            f"The new file has no place for {quoted(column)}, so other programs will give the AUC "
            f"and not the LROC area. Compare them with {mention('metric', 'auc')}."
        )
        ratings = ratings.noting("localisation_lost", message, caution=True)
    if patient := shared_patient(as_read):
        message = (
            f"Several cases share a {patient}. The new file has no place for that, so other "
            "programs will take them as independent. Compare them with "
            f"{mention('cluster', 'case')}."
        )
        ratings = ratings.noting("shared_patient", message, caution=True)
    return ratings


def _roc_workbook(table: pd.DataFrame) -> bytes:
    _require_crossed(table)
    table["lesion"] = table["truth"].map({0: NO_LESION, 1: "1"})
    cases = table.drop_duplicates("case")[["case", "lesion", "truth"]]
    return jafroc.write(table, cases.rename(columns={"truth": "weight"}), "ROC")


def _require_crossed(reads: pd.DataFrame) -> None:
    if len(reads) < math.prod(reads[name].nunique() for name in READING):
        raise AnalysisError(
            "A JAFROC workbook needs every reader to have read every case under every modality. "
            "Write an .imrmc file."
        )
