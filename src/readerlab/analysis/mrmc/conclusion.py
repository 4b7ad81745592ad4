"""What an MRMC analysis found, in words."""

from typing import Any

import numpy as np

from readerlab.analysis.comparisons import NOT_EQUIVALENCE, Tables, evidence, records
from readerlab.analysis.detection.cautions import name
from readerlab.analysis.margins import margin_sentence
from readerlab.analysis.mrmc.methods import Method
from readerlab.analysis.mrmc.safeguards import SafeguardedOneShot
from readerlab.analysis.scopes import Scopes
from readerlab.numerics.inference import ZERO_VARIANCE
from readerlab.phrases import counted, decimal, listed, percent, when

_MOST_SPELLED_OUT = 4
_MATTERS = 0.05  # of the largest figure; the usual margin


def is_guarded(method: Method) -> bool:
    """Whether the rule for two or three readers was applied to any modality."""
    return isinstance(method, SafeguardedOneShot) and any(
        method.has_few_readers({index: 1}) for index in range(len(method.study.modalities))
    )


def fallback_title(method: Method) -> str:
    return "guarded Obuchowski-Rockette" if is_guarded(method) else "Obuchowski-Rockette-Hillis"


def scope(method: Method) -> str:
    if method.averages.n_readers.max() == 1:
        return (
            "This holds for "
            f"{'the one reader' if len(method.study.readers) == 1 else 'these readers'} only."
        )
    return f"This holds for these {method.options.fixed} only." if method.options.fixed else ""


def has_two_scopes(method: Method) -> bool:
    """Where modalities had different readers, theirs would compare people as much as images."""
    study, options = method.study, method.options
    is_comparable = study.has_paired_readers or options.standalone
    return bool(study.pairs and is_comparable and not scope(method))


def conclusion(method: Method, tables: Tables) -> str:
    level, rows, metric = method.options.level, records(tables["comparisons"]), method.study.metric
    is_averaged = (
        method.averages.n_readers.max() > 1
        and metric.name != "pooled"
        and not method.options.standalone
    )
    measure = when(is_averaged, "reader-averaged ") + metric.title
    values = dict(
        zip(tables["modalities"]["modality"], tables["modalities"]["estimate"], strict=True)
    )
    if not rows:
        row = tables["modalities"].iloc[0]
        interval = (
            "no interval can be estimated"
            if np.isnan(row.low)
            else f"{percent(level)} CI {decimal(row.low)} to {decimal(row.high)}"
        )
        said = (
            f"The {measure} was {decimal(row.estimate)} ({interval}). With one modality there is "
            "nothing to compare."
        )
        return f"{said} {scope(method)}".strip()
    own = records(tables["these_readers"]) if has_two_scopes(method) else []
    most = _MATTERS * metric.largest
    scopes = Scopes(rows, own, int(method.averages.n_readers.max()), level, (-most, most))
    is_many = len(rows) > 1

    def clause(row: Any) -> str:
        first, second, difference, *_ = _higher_first(row)
        return (
            f"the {measure} was higher with {name(first)} than with {name(second)} "
            f"({decimal(values[first])} against {decimal(values[second])}; difference "
            f"{decimal(difference)}, {for_others(row, row)})"
        )

    def for_others(row: Any, _: Any) -> str:
        low, high = _higher_first(row)[3:]
        return evidence(row, level, decimal(low), decimal(high), is_many)

    plain = (
        _many_comparisons(rows, values, measure, level)
        if is_many
        else _one_comparison(rows[0], values, measure, method)
    )
    said = scopes.in_words(plain, clause, for_others)
    if margin := method.options.margin:
        verdicts = margin_sentence(
            rows,
            f"{margin:g}",
            level,
            lambda row: f"{name(row.level)} to {name(row.reference)}",
            lambda row: decimal(row.low),
            own,
        )
        said = f"{verdicts} {said}"
    elif any(row.p_adjusted >= 1 - level for row in rows) and not scopes.leads_with_these_readers:
        said += f" {NOT_EQUIVALENCE}"
    return f"{said} {scope(method)}".strip()


def _higher_first(row: Any) -> tuple[str, str, float, float, float]:
    if row.estimate >= 0:
        return row.level, row.reference, row.estimate, row.low, row.high
    return row.reference, row.level, -row.estimate, -row.high, -row.low


def _one_comparison(row: Any, values: dict[str, float], measure: str, method: Method) -> str:
    level = method.options.level
    is_significant = row.p < 1 - level
    as_it_stands = row.level, row.reference, row.estimate, row.low, row.high
    first, second, difference, low, high = _higher_first(row) if is_significant else as_it_stands
    both = f"{decimal(values[first])} against {decimal(values[second])}"
    if np.isnan(row.p):
        return (
            f"The difference in {measure} between {name(first)} and {name(second)} ({both}) could "
            "not be tested; the notes say why."
        )
    detail = (
        f"{both}; difference {decimal(difference)}, "
        f"{evidence(row, level, decimal(low), decimal(high), adjusted=False)}"
    )
    if getattr(row, "one_shot_variance", 1) <= ZERO_VARIANCE:
        detail += f", {fallback_title(method)} test"
    if is_significant:
        return (
            f"The {measure} was significantly higher with {name(first)} than with {name(second)} "
            f"({detail})."
        )
    return (
        f"No significant difference in {measure} was found between {name(first)} and "
        f"{name(second)} ({detail})."
    )


def _many_comparisons(rows: list[Any], values: dict[str, float], measure: str, level: float) -> str:
    span = f"from {decimal(min(values.values()))} to {decimal(max(values.values()))}"
    tested = [row for row in rows if not np.isnan(row.p)]
    found = sorted((row for row in tested if row.p_adjusted < 1 - level), key=lambda row: row.p)
    lead = f"The {measure} ranged {span}"
    untested = when(
        len(tested) < len(rows), f" {counted(len(rows) - len(tested), 'pair')} could not be tested."
    )
    if not found:
        none = when(
            tested, f" No significant difference was found in {counted(len(tested), 'pair')}."
        )
        return f"{lead}.{none}{untested}"
    clauses = []
    for row in found[:_MOST_SPELLED_OUT]:
        higher, lower, difference, low, high = _higher_first(row)
        detail = evidence(row, level, decimal(low), decimal(high), adjusted=True)
        clauses.append(
            f"{name(higher)} was higher than {name(lower)} by {decimal(difference)} ({detail})"
        )
    most = when(len(found) > len(clauses), ", most clearly")
    return (
        f"{lead}, and {len(found)} of {len(tested)} pairs differed significantly{most}: "
        f"{listed(clauses)}.{untested}"
    )
