"""Whatever was scored, as one table: cases, regions of cases, or lesions and false marks."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from readerlab.analysis.common.clusters import cluster_column, require_whole_cases
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.core.errors import AnalysisError, OptionError
from readerlab.core.phrases import listed, quoted, when
from readerlab.numerics.arrays import IntArray
from readerlab.numerics.codes import combined_codes, is_constant_within
from readerlab.ratings.cautions import noting_unused_columns
from readerlab.ratings.duplicates import first_readings
from readerlab.ratings.hits import NO_LESION
from readerlab.ratings.marks import READING, Marks, read_marks
from readerlab.ratings.sheets.cells import labels
from readerlab.ratings.sheets.labels import checked_labels
from readerlab.ratings.sheets.roles import find_column, role_of
from readerlab.ratings.sheets.sheet import Sheet
from readerlab.ratings.table import Ratings
from readerlab.ratings.truth import read_truths, read_yes_no

_WITH_WHOLE_DISEASED_CASES = {"highest", "afroc1", "wafroc1"}


@dataclass(frozen=True)
class Items:
    """`frame` has the labels reader, modality, case and unit (what was sampled: the case, or its
    cluster), perhaps subgroup, and score, diseased and weight. Higher is more suspicious, and
    what was not marked, or not found, scores minus infinity."""

    ratings: Ratings
    frame: pd.DataFrame
    marks: Marks | None = None

    def codes(self, column: str) -> IntArray:
        """Wide ones, as pandas' own may have 8 bits."""
        return cast(pd.Categorical, self.frame[column].array).codes.astype(np.intp)

    def keeping(self, rows: np.ndarray) -> "Items":
        frame = self.frame[rows]
        trimmed = {
            str(name): frame[name].cat.remove_unused_categories()
            for name in frame.select_dtypes("category")
        }
        return replace(self, frame=frame.assign(**trimmed))


def region_column(ratings: Ratings) -> str | None:
    """A column that only describes each case, such as a region of the world, is none."""
    column = ratings.column("region", "roi", "lesion", "segment")
    case = ratings.role("case").codes
    if column is None or is_constant_within(labels(ratings.sheet.cells[column]).codes, case):
        return None
    return column


def localized_column(ratings: Ratings) -> str | None:
    return ratings.column("localized", "localised")


def rated_items(ratings: Ratings, options: MrmcOptions, metric: str) -> Items:
    """One score per case, or per region."""
    ratings.require("case")
    if metric != "pc":
        ratings.require(
            "truth",
            "For marks, give --lesions. Forced choices are analysed by mrmc, and ratings of "
            "image quality by vgr.",
        )
    _refuse_unclear_modality(ratings)
    region = region_column(ratings) if metric != "pc" else None
    roles = [role for role in ("reader", "case", "modality") if role in ratings.roles]
    keys = {ratings.roles[role]: ratings.role(role).codes for role in roles}
    keys |= {region: labels(ratings.sheet.cells[region]).codes + 1} if region else {}
    lacking = "reader" if "modality" in roles and "reader" not in roles else "modality"
    ratings = first_readings(ratings, keys, f"--{lacking} {{}}")

    case, scores = ratings.role("case"), options.sign * ratings.scores
    diseased, used = np.ones(len(ratings), dtype=bool), [region]
    if metric != "pc":
        parts = [case.codes, *([labels(ratings.sheet.cells[region]).codes + 1] if region else [])]
        diseased = read_truths(ratings, options.diseased, combined_codes(parts, len(ratings)))
    if metric in {"lroc", "pcl"}:
        if not (column := localized_column(ratings)):
            raise OptionError(
                f"--metric {metric} needs a 'localized' column, with 1 where the mark hit the "
                "lesion."
            )
        scores = np.where(diseased & ~read_yes_no(ratings.sheet, column, diseased), -np.inf, scores)
        used.append(column)
    columns = {role: ratings.role(role) for role in READING}
    frame = pd.DataFrame(
        {**columns, "unit": case, "score": scores, "diseased": diseased, "weight": 1.0}
    )
    names = list(ratings.sheet.cells.columns)
    if column := cluster_column(ratings, options.cluster):
        used.append(column)
        frame["unit"] = ratings.labels(column)
    if options.subgroup:
        used.append(
            column := find_column(ratings.sheet.name, options.subgroup, names, "--subgroup")
        )
        frame["subgroup"] = _subgroups(ratings.sheet, column, diseased)
    return _checked(Items(ratings, frame), [name for name in used if name])


def _subgroups(sheet: Sheet, column: str, is_required: np.ndarray) -> pd.Categorical:
    """Only non-diseased cases may be blank; they then belong to every subgroup."""
    found = labels(sheet.cells[column])
    checked_labels(sheet.keeping(is_required | (found.codes >= 0)), column)
    return found


def marked_items(ratings: Ratings, options: MrmcOptions, metric: str) -> Items:
    """Lesions against each case's most suspicious false mark; or, for 'highest', whole cases."""
    _refuse_unclear_modality(ratings)
    found = read_marks(ratings, options.sign, options.radius, options.listed_reads)
    lesions, sheet = found.lesions, ratings.sheet.lesions
    assert sheet is not None
    is_lesion = (lesions["lesion"] != NO_LESION).to_numpy()
    lesions = lesions.assign(diseased=is_lesion, unit=lesions["case"])
    if options.cluster:
        column = find_column(sheet.name, options.cluster, list(sheet.cells.columns), "--cluster")
        lesions["unit"] = np.asarray(checked_labels(sheet, column))
    if options.subgroup:
        column = find_column(sheet.name, options.subgroup, list(sheet.cells.columns), "--subgroup")
        lesions["subgroup"] = np.asarray(_subgroups(sheet, column, is_lesion))
    if metric in _WITH_WHOLE_DISEASED_CASES:
        _require_one_group_per_case(lesions, metric)
    cases = lesions.drop_duplicates("case").assign(lesion=NO_LESION, weight=1.0)
    marks = found.marks
    if metric == "highest":
        targets, marks = cases, marks.assign(lesion=NO_LESION)
    else:
        backgrounds = cases if metric in _WITH_WHOLE_DISEASED_CASES else cases[~cases["diseased"]]
        weighted = (
            lesions[is_lesion] if metric.startswith("w") else lesions[is_lesion].assign(weight=1.0)
        )
        targets = pd.concat([backgrounds.assign(diseased=False), weighted])
    if targets["diseased"].all():
        raise OptionError(
            f"--metric {metric} needs cases with no lesion. Use wafroc1 or afroc1, which do not."
        )
    highest = marks.groupby([*READING, "lesion"], as_index=False)[["score"]].max()
    frame = found.reads.merge(targets, on="case").merge(
        highest, how="left", on=[*READING, "lesion"]
    )
    labelled = {
        name: labels(frame[name]) for name in (*READING, "unit", "subgroup") if name in frame
    }
    frame = frame.assign(**labelled, score=frame["score"].fillna(-np.inf))
    for note in found.notes:
        ratings = ratings.noting(note.code, note.message, note.caution)
    used = [ratings.column(*names) for names in (["lesion", "lesion id"], "x", "y", "z")]
    return _checked(Items(ratings, frame, found), [name for name in used if name])


def _require_one_group_per_case(lesions: pd.DataFrame, metric: str) -> None:
    for column, group in (("unit", "cluster"), ("subgroup", "subgroup")):
        if column in lesions and (n := lesions.groupby("case")[column].nunique()).max() > 1:
            raise AnalysisError(
                f"The lesions of case {n.idxmax()} are in more than one {group}, and {metric} "
                f"scores a case as a whole. Give each case one {group}"
                + when(group == "subgroup", ", or use --metric wafroc")
                + "."
            )


def _refuse_unclear_modality(ratings: Ratings) -> None:
    candidates = [name for name in ratings.other_columns if role_of(name) == "modality"]
    if candidates and "modality" not in ratings.roles:
        raise AnalysisError(
            f"{ratings.sheet.name}: the columns {listed(map(quoted, candidates))} could each be "
            "the modality. Name the right one with --modality."
        )


def _checked(items: Items, used: list[str]) -> Items:
    require_whole_cases(cast(pd.Categorical, items.frame["case"].array), items.codes("unit"))
    ratings = items.ratings
    is_one_finding = len(ratings.role("criterion").categories) == 1
    used = [
        *used,
        *(n for role, n in ratings.roles.items() if role != "criterion" or is_one_finding),
    ]
    for role in (role for role in ("reader", "modality") if role not in ratings.roles):
        ratings = ratings.noting(
            f"no_{role}_column",
            f"There is no {role} column, so all readings were taken as one {role}'s. "
            f"If a column says otherwise, name it with --{role}.",
            caution=bool(set(ratings.other_columns) - set(used)),
        )
    return replace(items, ratings=noting_unused_columns(ratings, used))
