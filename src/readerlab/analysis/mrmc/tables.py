"""The tables of an MRMC result."""

from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.old_margins import with_verdicts
from readerlab.analysis.comparing.old_rows import comparisons_table
from readerlab.analysis.comparing.tables import COLUMNS
from readerlab.analysis.detection.averages import Averages
from readerlab.analysis.detection.inputs import arrange
from readerlab.analysis.mrmc import selection
from readerlab.analysis.mrmc.methods import (
    Component,
    DorfmanBerbaumMetz,
    Method,
    ObuchowskiRockette,
    OneShot,
)
from readerlab.analysis.mrmc.notes import variance_notes
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.core.errors import AnalysisError, ReaderlabError
from readerlab.core.result import Note
from readerlab.numerics.inference.intervals import holm, standard_errors
from readerlab.numerics.inference.variance_components import mean_squares

MAX_SUBGROUPS = 50


def mrmc_tables(method: Method) -> tuple[dict[str, pd.DataFrame], list[Note]]:
    study, options = method.study, method.options
    tables = {
        "comparisons": comparisons(method),
        "modalities": modalities(method),
        "readers": _readers(method),
        "components": _components(method),
    }
    if options.fixed != "cases":
        tables["these_readers"] = comparisons(method.for_these_readers())
    notes: list[Note] = []
    if isinstance(method, OneShot):
        tables["moments"] = _moments(method)
    if isinstance(method, DorfmanBerbaumMetz):
        rows = [
            (source, df, square)
            for source, (square, df) in mean_squares(method.pseudovalues, "TRC").items()
            if df
        ]
        tables["anova"] = pd.DataFrame(rows, columns=["source", "df", "mean_square"])
    is_pooling = isinstance(method, ObuchowskiRockette)
    if len(study.modalities) > (1 if is_pooling else 2) and not options.standalone:
        pooling = (
            method
            if isinstance(method, ObuchowskiRockette)
            else selection.obuchowski_rockette(method.averages, "jackknife", method.is_default)
        )
        tables["overall"] = pd.DataFrame([pooling.overall_test()])
    if options.method == "all":
        tables["methods"], notes = _side_by_side(method.averages)
    if options.subgroup:
        found, skipped = _subgroups(method.averages)
        tables, notes = tables | found, notes + skipped
    return tables, notes


def _bounded(row: dict[str, Any], least: float, largest: float) -> dict[str, Any]:
    return row | {
        end: float(np.clip(row[end], min(least, row["estimate"]), largest))
        for end in ("low", "high")
    }


def comparisons(method: Method) -> pd.DataFrame:
    study, largest = method.study, method.study.metric.largest
    factor = "reader" if method.options.standalone else "modality"
    rows = [
        {"factor": factor, "level": study.modalities[level], "reference": study.modalities[base]}
        | _bounded(method.row({level: 1, base: -1}), -largest, largest)
        for level, base in study.pairs
    ]
    table = comparisons_table(
        rows, [name for name in rows[0] if name not in COLUMNS] if rows else ["variance", "method"]
    )
    return _as_one_family(table, method.options)


def _as_one_family(table: pd.DataFrame, options: MrmcOptions) -> pd.DataFrame:
    """With p-values and verdicts adjusted over all rows."""
    table = table.assign(p_adjusted=holm(table["p"].to_numpy()))
    return with_verdicts(table, options.level) if options.margin else table


def modalities(method: Method) -> pd.DataFrame:
    rows = [
        {
            "modality": name,
            **_bounded(method.row({index: 1}), 0, method.study.metric.largest),
            "n_readers": int(method.averages.n_readers[index]),
        }
        for index, name in enumerate(method.study.modalities)
    ]
    return pd.DataFrame(rows)


def _readers(method: Method) -> pd.DataFrame:
    averages = method.averages
    figures, covariance = method.figures, method.case_covariance
    if method.study.metric.name == "pooled":  # the method's figures are only shares in one AUC
        figures, covariance = averages.figure.estimate, averages.figure.jackknife_covariance
    absent, present = (counts.astype(int) for counts in averages.class_counts)
    fewest = {"both": np.minimum(absent, present), "diseased": present, "non-diseased": absent}[
        method.study.metric.needs
    ]
    variance = np.where(fewest > 1, np.diag(covariance), np.nan)
    counts = (
        {"n": present}
        if method.study.metric.name == "pc"
        else {"n_non_diseased": absent, "n_diseased": present}
    )
    return method.study.series_labels(
        estimate=figures,
        se=standard_errors(variance),
        variance=variance,
        weight=averages.weights.sum(axis=0),
        **counts,
    )


def _components(method: Method) -> pd.DataFrame:
    table = pd.DataFrame(method.components(), columns=list(Component._fields))
    return table if isinstance(method, OneShot) else table[["component", "estimate"]]


def _moments(method: OneShot) -> pd.DataFrame:
    names = method.study.modalities
    rows = [
        (names[a], names[b], f"M{index + 1}", *values)
        for (a, b), found in method.moments.items()
        for index, values in enumerate(
            zip(found.unbiased, found.biased, found.coefficients, strict=True)
        )
    ]
    return pd.DataFrame(
        rows, columns=["modality", "other", "moment", "estimate", "biased", "coefficient"]
    )


def _side_by_side(averages: Averages) -> tuple[pd.DataFrame, list[Note]]:
    parts, notes = [], []
    for title, method in selection.every_method(averages):
        if isinstance(method, str):
            notes.append(Note("method_not_valid", f"{title} is not shown: {method}."))
            continue
        table = (
            comparisons(method)[COLUMNS]
            if averages.study.pairs
            else modalities(method)[["modality", *COLUMNS[3:8]]]
        )
        parts.append(table.assign(method=title))
    return pd.concat(parts, ignore_index=True), notes


def _subgroups(averages: Averages) -> tuple[dict[str, pd.DataFrame], list[Note]]:
    study, notes = averages.study, []
    subgroup = pd.Categorical(study.items.frame["subgroup"])
    if len(subgroup.categories) > MAX_SUBGROUPS:
        raise AnalysisError(
            f"--subgroup has {len(subgroup.categories):,} values, and the limit is "
            f"{MAX_SUBGROUPS}. Group them."
        )
    found: dict[str, list[pd.DataFrame]] = {"subgroups": [], "subgroup_modalities": []}
    for code, name in enumerate(subgroup.categories):
        items = study.items.keeping((subgroup.codes == code) | (subgroup.codes < 0))
        try:
            method = selection.chosen_method(Averages(arrange(items, study.metric, study.options)))
        except ReaderlabError as error:
            notes.append(
                Note("subgroup_skipped", f"Subgroup {name} was not analysed. {error}", True)
            )
            continue
        notes += [
            Note(n.code, f"Subgroup {name}: {n.message}")
            for n in method.study.ratings.sheet.notes
            if n not in study.ratings.sheet.notes
        ]
        about = {"subgroup": name, "n_cases": len(items.frame["case"].cat.categories)}
        figures, differences = modalities(method), comparisons(method)
        notes += variance_notes(method, figures, differences, f" in subgroup {name}")
        found["subgroups"].append(differences.assign(**about))
        found["subgroup_modalities"].append(figures.assign(**about))
    tables = {name: pd.concat(parts, ignore_index=True) for name, parts in found.items() if parts}
    if tables:
        tables["subgroups"] = _as_one_family(tables["subgroups"], study.options)
    return tables, notes
