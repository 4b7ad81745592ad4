"""What an MRMC analysis found, in words."""

from typing import Any

import numpy as np

from readerlab.analysis.comparing.old_margins import margin_sentence
from readerlab.analysis.comparing.old_rows import NOT_EQUIVALENCE, evidence
from readerlab.analysis.comparing.old_scopes import is_left_open
from readerlab.analysis.comparing.old_voice import Rows, Voice
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.detection.cautions import name
from readerlab.analysis.mrmc.methods import Method
from readerlab.analysis.mrmc.safeguards import SafeguardedOneShot
from readerlab.core.phrases import counted, decimal, listed, percent, when
from readerlab.core.result import Tables
from readerlab.numerics.inference.intervals import ZERO_VARIANCE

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
    most, margin = _MATTERS * metric.largest, method.options.margin

    def clause(row: Any, adjusted: bool) -> str:
        higher, lower = _by_rank(row)
        both = f"{decimal(values[higher])} against {decimal(values[lower])}"
        return (
            f"the {measure} was {when(not adjusted, 'significantly ')}higher with {name(higher)} "
            f"than with {name(lower)} ({both}; {_stated(row, method, adjusted, lower)})"
        )

    def verdicts(rows: Rows, own: Rows) -> str:
        def pair(row: Any) -> str:
            return f"{name(row.level)} to {name(row.reference)}"

        return margin_sentence(rows, f"{margin:g}", level, pair, lambda r: decimal(r.low), own)

    if len(rows) > 1:
        plain = _many_comparisons(rows, values, measure, method)
    elif rows[0].p < 1 - level:
        plain = f"T{clause(rows[0], False)[1:]}."
    else:
        plain = _no_difference(rows[0], values, measure, method)
    n_readers = int(method.averages.n_readers.max())
    voice = Voice(level, n_readers, (-most, most), clause, decimal, verdicts if margin else None)
    said = voice.in_both_scopes(plain, rows, own)
    said += when(not margin and is_left_open(rows, own, level), f" {NOT_EQUIVALENCE}")
    return f"{said} {scope(method)}".strip()


def _by_rank(row: Any) -> tuple[str, str]:
    return (row.level, row.reference) if row.estimate >= 0 else (row.reference, row.level)


def _stated(row: Any, method: Method, adjusted: bool, second: str) -> str:
    """As in the table. If the sentence named the level `second`, this says what is subtracted."""
    title = (
        "difference"
        if second == row.reference
        else f"{name(row.level)} minus {name(row.reference)} is"
    )
    limits = decimal(row.low), decimal(row.high)
    is_replaced = getattr(row, "one_shot_variance", 1) <= ZERO_VARIANCE and not np.isnan(row.se)
    return (
        f"{title} {decimal(row.estimate)}, {evidence(row, method.options.level, *limits, adjusted)}"
        + when(is_replaced and not adjusted, f", {fallback_title(method)} test")
    )


def _no_difference(row: Any, values: dict[str, float], measure: str, method: Method) -> str:
    pair = f"{name(row.level)} and {name(row.reference)}"
    both = f"{decimal(values[row.level])} against {decimal(values[row.reference])}"
    if np.isnan(row.p):
        return (
            f"The difference in {measure} between {pair} ({both}) could not be tested; the "
            "notes say why."
        )
    detail = _stated(row, method, False, row.reference)
    return f"No significant difference in {measure} was found between {pair} ({both}; {detail})."


def _many_comparisons(
    rows: list[Any], values: dict[str, float], measure: str, method: Method
) -> str:
    level = method.options.level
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
        higher, lower = _by_rank(row)
        clauses.append(
            f"{name(higher)} was higher than {name(lower)} ({_stated(row, method, True, lower)})"
        )
    most = when(len(found) > len(clauses), ", most clearly")
    return (
        f"{lead}, and {len(found)} of {len(tested)} pairs differed significantly{most}: "
        f"{listed(clauses)}.{untested}"
    )
