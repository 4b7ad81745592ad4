"""An ROC study arranged for the kernels: one series per reader and modality."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from readerlab.analysis.comparisons import spoken
from readerlab.analysis.design import StudyDesign, describe_design
from readerlab.errors import AnalysisError
from readerlab.numerics.arrays import IntArray
from readerlab.numerics.readings import Readings
from readerlab.options import MrmcOptions
from readerlab.phrases import listed, quoted
from readerlab.ratings.duplicates import combined_codes, first_readings, one_row_each
from readerlab.ratings.roles import role_of
from readerlab.ratings.table import Ratings, noting_unused_columns
from readerlab.ratings.truth import case_truths

MAX_SERIES = 2_000
MAX_MODALITIES = 50


@dataclass(frozen=True)
class RocStudy:
    ratings: Ratings
    readings: Readings
    reader: IntArray  # per series, as places in `readers`
    modality: IntArray
    readers: list[str]
    modalities: list[str]
    design: StudyDesign

    def series_labels(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "modality": [self.modalities[m] for m in self.modality],
                "reader": [self.readers[r] for r in self.reader],
            }
        )


def arrange(ratings: Ratings, options: MrmcOptions) -> RocStudy:
    ratings.require("case")
    ratings.require("truth", "Ratings of image quality, with no truth, are analysed by vgr.")
    _refuse_unclear_modality(ratings)
    case_truths(ratings, options.diseased)  # a contradiction counts even in a row left out below
    roles = [role for role in ("reader", "case", "modality") if role in ratings.roles]
    keys = {ratings.roles[role]: ratings.role(role).codes for role in roles}
    lacking = "reader" if "modality" in roles and "reader" not in roles else "modality"
    ratings = first_readings(ratings, keys, f"--{lacking} {{}}")
    ratings = _without_one_class_series(ratings, options)
    used = [name for role, name in ratings.roles.items() if role != "criterion"]
    ratings = noting_unused_columns(ratings, used)
    for role in ("reader", "modality"):
        if role not in roles:
            ratings = ratings.noting(
                f"no_{role}_column",
                f"There is no {role} column, so all readings were taken as one {role}'s. "
                f"If a column says otherwise, name it with --{role}.",
                caution=bool(ratings.other_columns),
            )

    reader, case, modality = (ratings.role(role) for role in ("reader", "case", "modality"))
    diseased = case_truths(ratings, options.diseased)
    series = _series(ratings)
    order = np.argsort(series.astype(np.int16), kind="stable")
    sign = -1 if options.direction == "lower" else 1
    readings = Readings(
        series[order], case.codes[order], sign * ratings.scores[order], series.max() + 1, diseased
    )
    firsts = order[[span.start for span in readings.spans]]
    titled = modality.rename_categories(lambda name: spoken("modality", name))
    return RocStudy(
        ratings,
        readings,
        reader.codes[firsts],
        modality.codes[firsts],
        list(reader.categories),
        list(modality.categories),
        describe_design(reader, case, titled, ("modality", "modalities"), diseased),
    )


def _refuse_unclear_modality(ratings: Ratings) -> None:
    candidates = [name for name in ratings.other_columns if role_of(name) == "modality"]
    if candidates and "modality" not in ratings.roles:
        raise AnalysisError(
            f"{ratings.sheet.name}: the columns {listed(map(quoted, candidates))} could each be "
            "the modality. Name the right one with --modality."
        )


def _series(ratings: Ratings) -> IntArray:
    modality = ratings.role("modality")
    series = combined_codes([modality.codes, ratings.role("reader").codes], len(ratings))
    if series.max() >= MAX_SERIES or len(modality.categories) > MAX_MODALITIES:
        raise AnalysisError(
            f"{ratings.sheet.name} has {len(modality.categories):,} modalities and "
            f"{series.max() + 1:,} combinations of reader and modality; the limits are "
            f"{MAX_MODALITIES} and {MAX_SERIES:,}. Check that --reader and --modality name the "
            "right columns."
        )
    return series


def _without_one_class_series(ratings: Ratings, options: MrmcOptions) -> Ratings:
    series = _series(ratings)
    diseased = case_truths(ratings, options.diseased)[ratings.role("case").codes]
    n_diseased = np.bincount(series, diseased)
    usable = (n_diseased > 0) & (n_diseased < np.bincount(series))
    if usable.all():
        return ratings
    if not usable.any():
        raise AnalysisError(
            f"{ratings.sheet.name}: no reader read both diseased and non-diseased cases under one "
            f"modality, so there is no ROC curve. Check column {quoted(ratings.roles['truth'])}."
        )
    rows = one_row_each(series)[~usable]
    reader, modality = ratings.role("reader"), ratings.role("modality")
    names = listed(f"reader {reader[row]} under modality {modality[row]}" for row in rows)
    return ratings.keeping(usable[series]).noting(
        "one_class",
        f"An AUC needs both diseased and non-diseased cases, so the {(~usable[series]).sum():,} "
        f"readings of {names} were left out.",
        caution=True,
    )
