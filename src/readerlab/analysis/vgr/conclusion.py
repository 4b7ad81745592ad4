"""What a grading analysis found, in words."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, starmap
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.comparing.old_rows import NOT_EQUIVALENCE
from readerlab.analysis.comparing.old_scopes import is_left_open
from readerlab.analysis.comparing.old_voice import Rows, allowing_for, led
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.vgr.findings import Findings, term_p_values
from readerlab.analysis.vgr.inputs import GradingStudy, has_two_scopes
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.analysis.vgr.sentences import family_sentence, is_higher, stated, voice
from readerlab.analysis.vgr.variables import Variable
from readerlab.core.phrases import decimal, listed, p_statement, percent, significant, when
from readerlab.numerics.inference.pooling import FEW_READERS

_MOST_SETTINGS = 6  # that each get a sentence


def conclusion(findings: Findings) -> str:
    study, sentences = findings.study, list(_interaction_sentences(findings))
    # After "With Soft, ...", an effect that holds everywhere would seem to hold only there.
    for factor in sorted(_compared(study), key=lambda factor: factor in findings.modifiers):
        sentences += _factor_sentences(findings, factor)
    sentences += [*_further_sentences(findings), *_averaging_sentence(findings)]
    level = study.options.level
    is_open = any(is_left_open(*_stated_rows(findings, f), level) for f in _compared(study))
    is_flat = any(
        row.p >= 1 - level and not (own and own.p < 1 - level) for row, own in _slopes(findings)
    )
    if (is_open or is_flat) and not study.options.margin:
        sentences.append(NOT_EQUIVALENCE)
    return " ".join([*sentences, scope(study, " ".join(sentences))]).strip()


def other_findings(findings: Findings) -> list[str]:
    """Everything in the conclusion but the comparisons that hold over all other conditions."""
    modified = [factor for factor in _compared(findings.study) if factor in findings.modifiers]
    within = [each for factor in modified for each in _factor_sentences(findings, factor)]
    return [*_interaction_sentences(findings), *within, *_further_sentences(findings)]


def _compared(study: GradingStudy) -> list[Variable]:
    return [factor for factor in study.factors if factor not in study.specification.nominal]


def _rows(findings: Findings, factor: Variable, places: list[str]) -> tuple[Rows, Rows]:
    """For new readers, and for these. Different readers' grades of two levels say nothing even of
    those readers, as they may only be more generous."""
    name = "comparisons" + when(any(places), "_within")
    general, own = (
        [
            row
            for row in rows
            if row.factor == factor.column and getattr(row, "within", "") in places
        ]
        for rows in (records(findings.tables[name]), findings.own(name))
    )
    return general, [] if factor in findings.study.variables_of("reader") else own


def _stated_rows(findings: Findings, factor: Variable) -> tuple[Rows, Rows]:
    return _rows(findings, factor, findings.stated(factor))


def _factor_sentences(findings: Findings, factor: Variable) -> Iterator[str]:
    study, places = findings.study, findings.stated(factor)
    general, own = _stated_rows(findings, factor)
    if factor not in findings.modifiers:
        said = family_sentence(general, own, study)
        is_unnamed = len(study.compared) > 1 and said.startswith("The result")
        yield led(when(is_unnamed, f"For {factor.column}"), said)
        return
    if len(places) > _MOST_SETTINGS:
        placed = (
            [SimpleNamespace(**vars(row) | {"place": row.within, "within": ""}) for row in rows]
            for rows in (general, own)
        )
        yield family_sentence(next(placed), next(placed), study)
    else:
        for place in places:
            here = _rows(findings, factor, [place])
            if not all(np.isnan(row.p) for row in here[0]):
                yield family_sentence(*here, study, place)

    def is_any_found(rows: Rows) -> bool:
        return any(row.p_adjusted < 1 - study.options.level for row in rows)

    overall = _rows(findings, factor, [""])[0]
    is_unsaid = all(np.isnan(row.p) for row in general)
    if is_unsaid or (
        is_any_found(overall) and not is_any_found(general) and not study.options.margin
    ):
        others = listed(other.column for other in findings.modifiers[factor])
        yield led(f"Averaged over {others}", family_sentence(overall, [], study))


def _further_sentences(findings: Findings) -> Iterator[str]:
    study, tables = findings.study, findings.tables
    for variable in study.specification.nominal:
        if variable in study.factors:
            yield _nominal_sentence(variable.column, tables["comparisons_within"], study.options)
    for row, own in _slopes(findings):
        yield led(when(row.within, f"With {row.within}"), _slope_sentence(row, own, study))
    optima = _with_own(records(tables.get("optimum")), findings.own("optimum"))
    yield from (_optimum_sentence(row, own, study) for row, own in optima)
    reductions = _with_own(*map(findings.stated_dose_reductions, (False, True)))
    yield from _dose_sentences(
        [pair for pair in reductions if not np.isnan(pair[0].estimate)], study
    )


def _with_own(rows: Rows, own: Rows) -> list[tuple[Any, Any]]:
    return list(zip(rows, own or [None] * len(rows), strict=True))


def _slopes(findings: Findings) -> list[tuple[Any, Any]]:
    """A clear optimum says more than the slope at the mean does."""
    peaked = {
        row.term
        for row in records(findings.tables.get("optimum"))
        if row.within_range and row.low < row.high
    }
    places = {v.name: findings.stated(v) for v in findings.study.compared}
    return [
        (row, own)
        for row, own in _with_own(records(findings.tables.get("slopes")), findings.own("slopes"))
        if row.within in places[row.term]
        and row.column not in peaked
        and not (row.within and np.isnan(row.p))
    ]


def scope(study: GradingStudy, said: str = "") -> str:
    """`said` is the rest of the conclusion, which may have named a narrower scope."""
    options = study.options
    sign = when(
        study.is_pairs,
        f"A higher score was taken to mean that the {options.positive or 'right'} image is "
        "better. ",
    )
    if options.model == "fixed":
        return f"{sign}This holds for these readers and these cases only."
    if options.model == "mixed":
        return f"{sign}The intervals are large-sample ones from a mixed model."
    if len(study.ratings.role("reader").categories) == 1:
        return f"{sign}This allows for new cases, but holds for the one reader only."
    return sign + allowing_for(has_two_scopes(study), said)


def _interaction_sentences(findings: Findings) -> Iterator[str]:
    study, least = findings.study, term_p_values(findings.tables)
    chosen = records(findings.tables.get("overall", findings.tables.get("tests")))
    general, alpha = {row.term: row.p for row in chosen}, 1 - study.options.level
    for term in study.conditions.terms:
        if len(term.parts) > 1 and least.get(term.name, 1) < alpha:
            first, *others = sorted(term.variables, key=lambda v: v not in study.compared)
            said = f"The effect of {first.column} depended on {listed(v.column for v in others)}"
            if general[term.name] < alpha:
                yield f"{said} ({p_statement(general[term.name])})."
            else:
                yield (
                    f"{said} for these readers ({p_statement(least[term.name])}; for new readers, "
                    f"{p_statement(general[term.name])})."
                )


def _averaging_sentence(findings: Findings) -> Iterator[str]:
    conditions = findings.crossed.conditions
    if averaged := [
        variable.column
        for variable in findings.study.compared
        if len(conditions.partners(variable)) > len(findings.modifiers.get(variable, ()))
    ]:
        yield (
            f"No {when(findings.modifiers, 'further ')}interaction was significant, so the "
            f"effect{when(len(averaged) > 1, 's')} of {listed(averaged)} "
            f"{'are' if len(averaged) > 1 else 'is'} averaged over the other conditions."
        )


def _nominal_sentence(factor: str, within: pd.DataFrame, options: GradingOptions) -> str:
    p = within["p_adjusted"][within["factor"] == factor]
    return (
        f"The effect of {factor} was estimated at each cut-point: {(p < 1 - options.level).sum()} "
        f"of {len(p)} comparisons were significant, with no adjustment for the number of "
        "cut-points."
    )


def _slope_sentence(row: Any, own: Any, study: GradingStudy) -> str:
    if np.isnan(row.p):
        return f"The effect of {row.column} could not be tested; the notes say why."
    voiced = voice(study)

    def detail(row: Any) -> str:
        return stated(row, study.options, adjusted=False, per=f" per {row.per}")

    def clause(row: Any, _: bool = False) -> str:
        subject = "perceived quality" if study.is_pairs else "scores"
        change = "rose" if is_higher(row) else "fell"
        return f"{subject} {change} significantly with {row.column} ({detail(row)})"

    plain = f"No significant change with {row.column} was found ({detail(row)})."
    if row.p < 1 - study.options.level:
        plain = f"{clause(row)[0].upper()}{clause(row)[1:]}."
    general, *mine = (SimpleNamespace(**vars(r), p_adjusted=r.p) for r in (row, own) if r)
    # What is harmless per unit depends on the unit.
    voiced = replace(voiced, clause=clause, margin=None, harmless=(-np.inf, np.inf))
    return voiced.in_both_scopes(plain, [general], mine)


def _limits(row: Any, own: Any, study: GradingStudy, number: Callable[[float], str]) -> str:
    """With those for these readers, where so few say little of others."""

    def limits(row: Any) -> str:
        if np.isnan(row.low):
            return "no confidence limits exist"
        return f"{percent(study.options.level)} CI {number(row.low)} to {number(row.high)}"

    n_readers = len(study.ratings.role("reader").categories)
    if own and not np.isnan(own.low) and (n_readers <= FEW_READERS or np.isnan(row.low)):
        return f"for these {n_readers} readers, {limits(own)}; for new readers, {limits(row)}"
    return limits(row)


def _optimum_sentence(row: Any, own: Any, study: GradingStudy) -> str:
    if np.isnan(row.estimate):
        return f"No optimum of {row.term} was found."
    best = "best" if study.options.direction else "highest"
    outside = when(not row.within_range, ", outside the values studied")
    return (
        f"The fitted curve is {best} at {row.term} {significant(row.estimate)}{outside} "
        f"({_limits(row, own, study, significant)})."
    )


def _dose_sentences(reductions: list[tuple[Any, Any]], study: GradingStudy) -> Iterator[str]:
    def share(value: float) -> str:
        return f"{decimal(100 * value, 0)}%"

    def size(row: Any, own: Any) -> str:
        more = when(
            row.estimate < 0, f", that is, {significant(1 - row.estimate, 2)} times the dose"
        )
        within = getattr(row, "within", "")
        place = when(within, f" {'with' if np.isnan(row.from_dose) else 'from'} {within}")
        beyond = when(row.extrapolated, ", which is an extrapolation")
        return f"{share(row.estimate)}{place}{more}{beyond} ({_limits(row, own, study, share)})"

    by_pair = groupby(
        sorted(reductions, key=lambda pair: (pair[0].factor, pair[0].level)),
        lambda pair: (pair[0].factor, pair[0].level, pair[0].reference),
    )
    for (factor, level, reference), pairs in by_pair:
        yield (
            f"For the same image quality as {spoken(factor, reference)}, the estimated dose "
            f"reduction with {spoken(factor, level)} was {listed(starmap(size, pairs))}."
        )
