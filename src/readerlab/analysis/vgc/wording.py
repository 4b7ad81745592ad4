"""A VGC result in words."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.common.references import cite
from readerlab.analysis.comparing.comparisons import (
    NOT_EQUIVALENCE,
    comparison_name,
    evidence,
    records,
    spoken,
)
from readerlab.analysis.comparing.scopes import THESE_READERS_METHOD, is_left_open
from readerlab.analysis.comparing.voice import Voice, allowing_for, graded
from readerlab.analysis.vgc.options import VgcOptions
from readerlab.analysis.vgr.permutation import FALLBACK_METHOD
from readerlab.core.phrases import decimal, listed, p_statement, percent, when
from readerlab.core.result import Note

_MOST_SPELLED_OUT = 3
_HARMLESS_AREAS = 0.43, 0.57  # about an odds ratio of 1.5 either way


def has_two_scopes(comparisons: pd.DataFrame, options: VgcOptions) -> bool:
    return bool(not options.fixed and comparisons["n_readers"].max() > 1)


def voice(comparisons: pd.DataFrame, options: VgcOptions) -> Voice:
    return Voice(
        options.level,
        int(comparisons["n_readers"].max()),
        _HARMLESS_AREAS,
        lambda row, adjusted: _clause(row, options, adjusted),
        decimal,
    )


def conclusion(tables: Mapping[str, pd.DataFrame], options: VgcOptions) -> str:
    comparisons = tables["comparisons"]
    rows, is_general = records(comparisons), has_two_scopes(comparisons, options)
    tested = sorted((row for row in rows if not np.isnan(row.p)), key=lambda row: row.p)
    found = [row for row in tested if row.p_adjusted < 1 - options.level]
    if not tested:
        areas = [
            f"{decimal(row.estimate)} for {comparison_name(row)}" for row in rows if row.n_readers
        ]
        known = when(areas, f"The VGC area was {listed(areas)}. ")
        return f"{known}No comparison could be tested; the notes say why."
    if found:
        clauses = "; ".join(
            _clause(row, options, len(rows) > 1) for row in found[:_MOST_SPELLED_OUT]
        )
        lead = (
            f"{len(found)} of {len(tested)} pairs differed significantly"
            if len(rows) > 1
            else "The conditions differed significantly"
        )
        said = f"{lead}{when(len(found) > _MOST_SPELLED_OUT, ', most clearly')}: {clauses}."
    elif len(rows) == 1:
        said = (
            f"No significant difference was found for {comparison_name(rows[0])} "
            f"({_stated(rows[0], options, adjusted=False)})."
        )
    else:
        said = f"No significant difference was found in {len(tested)} comparisons."
    own = records(tables["these_readers"]) * is_general
    said = voice(comparisons, options).in_both_scopes(said, rows, own)
    said += when(is_left_open(rows, own, options.level), f" {NOT_EQUIVALENCE}")
    return f"{said} {allowing_for(is_general, said)}"


def _stated(row: Any, options: VgcOptions, adjusted: bool) -> str:
    detail = evidence(row, options.level, decimal(row.low), decimal(row.high), adjusted)
    if row.permuted:
        detail = f"{when(adjusted, 'adjusted ')}{p_statement(row.p_adjusted)} by permutation"
    per = when(options.direction == "lower", " for a higher score")
    return f"VGC area {decimal(row.estimate)}{per}, {detail}"


def _clause(row: Any, options: VgcOptions, adjusted: bool) -> str:
    level, reference = (spoken(row.factor, name) for name in (row.level, row.reference))
    how = graded(row.estimate > 0.5, options)
    return f"{level} was graded {how} than {reference} ({_stated(row, options, adjusted)})"


def notes(
    tables: Mapping[str, pd.DataFrame], options: VgcOptions, n_readers: int
) -> Iterator[Note]:
    rows = records(tables["comparisons"])
    yield Note(
        "vgc_area",
        "The VGC area is the chance that an image of the level named first is "
        "graded above one of the second, ties counting half. 0.5 is no difference.",
    )
    if short := [comparison_name(row) for row in rows if row.n_readers < n_readers]:
        yield Note(
            "readers_left_out",
            f"For {listed(short)}, readers with fewer than two readings of either condition were "
            "left out. With none left there is no estimate; vgr compares different readers.",
            caution=True,
        )
    if flat := [comparison_name(row) for row in rows if row.n_readers and np.isnan(row.low)]:
        yield Note(
            "no_variance",
            f"There is no interval for {listed(flat)}: the area did not vary "
            "at all over readers and cases. A p-value there is by permutation.",
            caution=True,
        )
    if options.fit == "binormal":
        yield Note("fitted_areas", "The areas are of fitted curves; the figures join the points.")
    if options.method == "bootstrap":
        yield Note("no_df", "A bootstrap has no degrees of freedom.")
    if tables["svensson"].empty or tables["svensson"].isna().any(axis=None):
        yield Note(
            "no_svensson",
            "Svensson's measures need cases graded under both conditions on a "
            "short scale, and RC needs scores that overlap both ways.",
        )


def methods(comparisons: pd.DataFrame, options: VgcOptions) -> str:
    unit = "cluster" if options.cluster else "case"
    sampled = (
        f"{unit}s as a random sample and readers as fixed"
        if options.fixed
        else f"readers and {unit}s as random samples"
    )
    if options.method == "bootstrap":
        how = (
            f"Percentile intervals came from {options.resamples:,} bootstrap samples (seed "
            f"{options.seed})"
        )
    elif options.fixed:
        how = f"Variances came from leaving out one {unit} at a time"
    else:
        how = (
            f"Variances came from leaving out one {unit} at a time, pooled after Obuchowski and "
            f"Rockette {cite('obuchowski')} and Hillis {cite('hillis')}"
        )
    if comparisons["guarded"].any():
        how += ", with readerlab's guarded variance and degrees of freedom for small samples"
    area = "trapezoidal area under each reader's VGC curve"
    if options.fit == "binormal":
        area = f"area under a binormal curve, fitted to each reader's scores {cite('binormal')},"
    adjusted = when(
        len(comparisons) > 1,
        f" P-values were adjusted over all pairs by Holm's method {cite('holm')}.",
    )
    return (
        "Conditions were compared by visual grading characteristics (VGC) analysis "
        f"{cite('bath')}. The {area} was averaged over "
        f"readers. {how}, treating {sampled}. Tests of an area of 0.5 were two-sided at the "
        f"{percent(1 - options.level)} level.{adjusted}"
        + when(has_two_scopes(comparisons, options), f" {THESE_READERS_METHOD}")
        + when(comparisons["permuted"].any(), f" {FALLBACK_METHOD}.")
    )
