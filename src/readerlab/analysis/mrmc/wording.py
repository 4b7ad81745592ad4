"""An MRMC result in words: the conclusion, the notes and the methods paragraph."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparisons import NOT_EQUIVALENCE, evidence, records, spoken
from readerlab.analysis.mrmc.estimation import AucEstimator
from readerlab.analysis.references import cite
from readerlab.numerics.inference import ZERO_VARIANCE
from readerlab.phrases import counted, decimal, listed, p_statement, percent, significant
from readerlab.result import Note

Tables = Mapping[str, pd.DataFrame]
_MOST_SPELLED_OUT = 4


def conclusion(estimator: AucEstimator, tables: Tables) -> str:
    level, comparisons = estimator.options.level, tables["comparisons"]
    is_one_reader = estimator.n_readers.max() == 1
    measure = "AUC" if is_one_reader else "reader-averaged AUC"
    scope = " This holds for the one reader only." * int(is_one_reader)
    if comparisons.empty:
        row = tables["modalities"].iloc[0]
        interval = f"{percent(level)} CI {decimal(row.low)} to {decimal(row.high)}"
        interval = "no interval can be estimated" if np.isnan(row.se) else interval
        return (
            f"The {measure} was {decimal(row.estimate)} ({interval}). With one modality there is "
            f"nothing to compare.{scope}"
        )
    auc = dict(zip(tables["modalities"]["modality"], tables["modalities"]["estimate"], strict=True))
    rows = records(comparisons)
    found = [row for row in rows if row.p_adjusted < 1 - level]
    if len(rows) == 1:
        return _one_comparison(rows[0], auc, measure, level, bool(found)) + scope
    span = f"{decimal(min(auc.values()))} to {decimal(max(auc.values()))}"
    untested = int(comparisons["p"].isna().sum())
    scope = f" {counted(untested, 'pair')} could not be tested." * bool(untested) + scope
    if not found:
        return (
            f"No significant difference in {measure} was found among the {len(auc)} modalities "
            f"(AUCs from {span}). {NOT_EQUIVALENCE}{scope}"
        )
    found.sort(key=lambda row: row.p)
    clauses = [_higher_clause(row, level) for row in found[:_MOST_SPELLED_OUT]]
    rest = f" The other {len(rows) - len(found)} did not. {NOT_EQUIVALENCE}"
    rest = rest if len(found) < len(rows) else ""
    lead = ", most clearly" * (len(found) > len(clauses))
    return (
        f"Among {len(auc)} modalities with {measure}s from {span}, {len(found)} of {len(rows)} "
        f"pairs differed significantly{lead}: {listed(clauses)}.{rest}{scope}"
    )


def _higher_first(row: Any) -> tuple[str, str, float, float, float]:
    if row.estimate >= 0:
        return row.level, row.reference, row.estimate, row.low, row.high
    return row.reference, row.level, -row.estimate, -row.high, -row.low


def _name(label: str) -> str:
    return spoken("modality", label)


def _higher_clause(row: Any, level: float) -> str:
    higher, lower, difference, low, high = _higher_first(row)
    return (
        f"{_name(higher)} was higher than {_name(lower)} by {decimal(difference)} "
        f"({evidence(row, level, decimal(low), decimal(high), adjusted=True)})"
    )


def _one_comparison(
    row: Any, auc: dict[str, float], measure: str, level: float, found: bool
) -> str:
    first, second, difference, low, high = row.level, row.reference, row.estimate, row.low, row.high
    if found:
        first, second, difference, low, high = _higher_first(row)
    values = f"{decimal(auc[first])} against {decimal(auc[second])}"
    if np.isnan(row.p):
        return (
            f"The difference in {measure} between {_name(first)} and {_name(second)} ({values}) "
            "could not be tested; the notes say why."
        )
    detail = evidence(row, level, decimal(low), decimal(high), adjusted=False)
    detail = f"{values}; difference {decimal(difference)}, {detail}"
    if row.method == "or" and row.one_shot_variance <= ZERO_VARIANCE:
        detail += ", Obuchowski-Rockette-Hillis test"
    if found:
        return (
            f"The {measure} was significantly higher with {_name(first)} than with "
            f"{_name(second)} ({detail})."
        )
    return (
        f"No significant difference in {measure} was found between {_name(first)} and "
        f"{_name(second)} ({detail}). {NOT_EQUIVALENCE}"
    )


def notes(estimator: AucEstimator, tables: Tables) -> Iterator[Note]:
    yield from _variance_notes(estimator, tables)
    modalities, readers = tables["modalities"], tables["readers"]
    direction = estimator.options.direction or "higher"
    opposite = "lower" if direction == "higher" else "higher"
    yield Note(
        "direction",
        f"{direction.capitalize()} scores were taken to mean more suspicion "
        f"of disease. If {opposite} ones do, add --direction {opposite}.",
    )
    backward = readers[readers["estimate"] + 2 * readers["se"].fillna(0) < 0.5]
    below = [_name(name) for name in modalities["modality"][modalities["estimate"] < 0.5]]
    if below := below or _series_names(backward):
        yield Note(
            "below_chance",
            f"The AUC is below chance (0.5) for {listed(below)}. Check which way the scores and "
            "the truth run; nothing was reversed for you.",
            caution=True,
        )
    if lone := [_name(name) for name in modalities["modality"][modalities["n_readers"] == 1]]:
        yield Note(
            "one_reader",
            f"There is one reader for {listed(lone)}, so the intervals allow for new cases but "
            "not for another reader there.",
            caution=len(lone) < len(modalities),
        )
    if estimator.n_readers.max() == 2:
        yield Note(
            "few_readers",
            "Two readers say little about how readers vary, so the intervals are rough.",
            caution=True,
        )
    if ((modalities["low"] == 0) | (modalities["high"] == 1)).any():
        yield Note("interval_cut", "An interval for an AUC was cut off at 0 or 1.")
    if flat := _series_names(readers[readers["se"].isna()]):
        yield Note(
            "no_reader_se",
            f"There is no standard error for {listed(flat)}: a class has one case only, or the "
            "variance estimate is not positive, as when the AUC is 1 or all scores are alike.",
        )
    if tables["moments"]["estimate"].isna().any():
        yield Note(
            "absent_moments",
            "Some one-shot moments, and the components made from them, are blank because their "
            "pattern of shared readers and cases does not occur in this design. They have no "
            "weight in the variance.",
        )


def _series_names(readers: pd.DataFrame) -> list[str]:
    return [
        f"{spoken('reader', reader)} with {_name(modality)}"
        for reader, modality in zip(readers["reader"], readers["modality"], strict=True)
    ]


def _variance_notes(estimator: AucEstimator, tables: Tables) -> Iterator[Note]:
    options, names = estimator.options, estimator.study.modalities
    rows: list[tuple[str, Any]] = [
        *((f"the AUC of {_name(row.modality)}", row) for row in records(tables["modalities"])),
        *(
            (f"the difference between {_name(row.level)} and {_name(row.reference)}", row)
            for row in records(tables["comparisons"])
        ),
    ]
    for subject, row in rows:
        raw = significant(row.one_shot_variance)
        if row.one_shot_variance < -ZERO_VARIANCE and options.method != "or":
            outcome = (
                "The Obuchowski-Rockette-Hillis test is reported instead."
                if row.method == "or"
                else "It gives no interval or p-value; --method or does."
            )
            yield Note(
                "negative_variance",
                f"The one-shot variance of {subject} is negative ({raw}), as an unbiased estimate "
                f"can be when the true variance is small. {outcome}",
                caution=True,
            )
        elif np.isnan(row.se):
            reason = (
                "it needs at least two diseased and two non-diseased cases"
                if np.isnan(row.variance)
                else "it did not vary at all over readers and cases"
            )
            yield Note("no_variance", f"There is no interval for {subject}: {reason}.", True)
        elif row.method == "one-shot" and getattr(row, "p", 1) < 1 - options.level:
            contrast = {names.index(row.level): 1.0, names.index(row.reference): -1.0}
            other = estimator.by_pooling(contrast).p
            if other >= 1 - options.level:
                yield Note(
                    "methods_disagree",
                    f"For {subject}, the one-shot test gives {p_statement(row.p)} but the "
                    f"Obuchowski-Rockette-Hillis test gives {p_statement(other)}. Treat the "
                    "finding as borderline.",
                    caution=row.p_adjusted < 1 - options.level,
                )


def methods(estimator: AucEstimator, tables: Tables) -> str:
    options, comparisons = estimator.options, tables["comparisons"]
    is_panel = estimator.n_readers.max() > 1
    sentences = [
        estimator.study.design.description,
        "Diagnostic performance was measured by the empirical area under the ROC curve (AUC), "
        f"with ties counted as one half {cite('bamber')} and {options.direction or 'higher'} "
        "scores meaning more suspicion of disease.",
    ]
    if is_panel:
        weight = {
            "equal": "equal weights",
            "cases": "weights proportional to their numbers of diseased/non-diseased case pairs",
        }[options.weights]
        sentences.append(f"The readers' AUCs were averaged with {weight}.")
    random = "both readers and cases as random samples" if is_panel else "cases as a random sample"
    hillis = (
        f"the Obuchowski-Rockette method {cite('obuchowski')} with jackknife covariances and "
        f"Hillis's degrees of freedom {cite('hillis')}"
    )
    if options.method == "or":
        sentences.append(f"Variances were estimated by {hillis}, treating {random}.")
    else:
        rounded = ", rounded as in iMRMC" * (options.df_rule == "imrmc")
        sentences.append(
            "Variances and covariances were estimated by the one-shot U-statistic method "
            f"{cite('gallas2006', 'gallas2009')}, treating {random}, and referred to a t "
            f"distribution with Satterthwaite degrees of freedom{rounded}."
        )
        if "or" in {*comparisons["method"], *tables["modalities"]["method"]}:
            sentences.append(f"Where that variance was not positive, {hillis} was used instead.")
    if len(comparisons):
        sentences.append(f"Tests were two-sided at the {percent(1 - options.level)} level.")
    if len(comparisons) > 1:
        sentences.append(
            f"The p-values of the {len(comparisons)} pairwise comparisons were adjusted by Holm's "
            f"method {cite('holm')}; confidence intervals were not adjusted."
        )
    return " ".join(sentences)
