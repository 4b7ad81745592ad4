"""The design, the conclusion and the methods paragraph in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from readerlab.analysis.common.references import cite
from readerlab.analysis.comparing.comparisons import spoken
from readerlab.analysis.comparing.old_rows import evidence
from readerlab.analysis.comparing.tables import records
from readerlab.analysis.psychometric.forced_choice import LEAST_WEIBULL_SLOPE
from readerlab.analysis.psychometric.inputs import Series, Study
from readerlab.analysis.psychometric.plan import EFFICIENCY_PC, Plan
from readerlab.core.phrases import counted, listed, percent, significant, when
from readerlab.core.result import Tables
from readerlab.numerics.psychometric.fit import Range

_MOST_IN_WORDS = 4


def design(study: Study, plan: Plan) -> str:
    task = when(plan.options.guess is None, f" with {plan.options.choices} alternatives")
    task = " of a yes/no or rating task" if study.is_rated else task
    models = [series for series in study.series if series.reader in study.models]
    humans = [series for series in study.series if series.reader not in study.models]

    def made(own: list[Series], noun: str) -> str:
        n_trials = int(sum(series.trials.sum() for series in own))
        return f"{counted(len({s.reader for s in own}), noun)} made {counted(n_trials, 'trial')}"

    n_tracks = sum(len(series.tracks) for series in study.series)
    return (
        f"{made(humans, 'reader') if humans else made(models, 'model observer')}{task}"
        f"{when(len(study.modalities) > 1, f' under {len(study.modalities)} modalities')}"
        f"{when(n_tracks, ', with ' + counted(n_tracks, 'staircase'))}."
    ) + when(humans and models, f" Besides, {made(models, 'model observer')}.")


def aim(study: Study, pc: float) -> str:
    return f"an AUC of {pc:g}" if study.is_rated else f"{100 * pc:.4g}% correct"


def _with_limits(row: Any, level: float) -> str:
    low, high = (significant(end) for end in (row.low, row.high))
    limits = f"{percent(level)} CI {low} to {high}"
    if np.isnan(row.low) or np.isnan(row.high):
        limits = f"{percent(level)} CI " + (
            f"up to {high}" if np.isnan(row.low) else f"from {low} up"
        )
    if np.isnan(row.low) and np.isnan(row.high):
        limits = "the trials set it no limits"
    return f"{'not found' if np.isnan(row.estimate) else significant(row.estimate)} ({limits})"


def conclusion(study: Study, tables: Tables, plan: Plan) -> str:
    parts = [_thresholds(study, tables, plan), *_differences(tables, plan)]
    if study.has_one_level:
        parts = [_percent_correct(tables, plan)]
    return " ".join([*parts, *_efficiency(study, tables, plan)])


def _percent_correct(tables: Tables, plan: Plan) -> str:
    if len(rows := records(tables["levels"])) > 1:
        return "Each reader saw one level, so percent correct and d_A are given, and no threshold."
    (row,) = rows
    return (
        f"At level {significant(row.level)}, {row.pc:.1%} of the answers were right "
        f"({percent(plan.options.level)} CI {row.low:.1%} to {row.high:.1%})."
    )


def _thresholds(study: Study, tables: Tables, plan: Plan) -> str:
    pc, level, own = plan.at[0], plan.options.level, tables["thresholds"]
    humans = own[(own["pc"] == pc) & ~own["reader"].isin(study.models)]
    if humans.empty or humans["modality"].nunique() > _MOST_IN_WORDS:
        return f"Thresholds for {aim(study, pc)} are given for each reader and modality."
    is_mean = humans["modality"].duplicated().any()
    rows = tables["modalities"] if is_mean else humans
    rows = rows[(rows["pc"] == pc) & rows["modality"].isin(humans["modality"])]
    each = [
        (_with_limits(row, level) if not is_mean or row.n_readers else "not found")
        + when(len(study.modalities) > 1, f" with {spoken('modality', row.modality)}")
        for row in records(rows)
    ]
    mean = when(is_mean, f"readers' {when(plan.is_log, 'geometric ')}mean ")
    return f"The {mean}threshold for {aim(study, pc)} was {listed(each)}."


def _differences(tables: Tables, plan: Plan) -> Iterator[str]:
    table, level = tables["comparisons"], plan.options.level
    table = table[table["pc"] == plan.at[0]]
    rows = records(table[table["p"].notna()])
    if len(rows) >= _MOST_IN_WORDS:
        n_found = sum(row.p_adjusted < 1 - level for row in rows)
        yield (
            f"After adjustment, {n_found} of {len(rows)} pairs of modalities differed "
            "significantly."
        )
        return
    for row in rows:
        one, other = (spoken("modality", name) for name in (row.level, row.reference))
        size, ends = "above" if row.estimate > 0 else "below", (row.low, row.high)
        difference = f"difference {significant(row.estimate)}, "
        if plan.is_log:
            size, ends = f"{significant(row.ratio)} times", (row.ratio_low, row.ratio_high)
        support = evidence(row, level, significant(ends[0]), significant(ends[1]), len(table) > 1)
        yield (
            f"With {one} it was {size} that with {other} "
            f"({when(not plan.is_log, difference)}{support}), which is "
            f"{when(row.p_adjusted >= 1 - level, 'not ')}a significant difference."
        )


def _efficiency(study: Study, tables: Tables, plan: Plan) -> Iterator[str]:
    if not study.ideal:
        return
    table, each = tables["efficiency"], []
    table = table[(table["formula"] == "d_a") & ~table["reader"].isin(study.models)]
    for modality, rows in table[table["estimate"].notna()].groupby("modality", sort=False):
        size = (
            f"{significant(rows['estimate'].min(), 2)} to {significant(rows['estimate'].max(), 2)}"
        )
        if len(rows) == 1:
            size = _with_limits(records(rows)[0], plan.options.level)
        each.append(
            size + when(len(study.modalities) > 1, f" with {spoken('modality', str(modality))}")
        )
    if 0 < len(each) <= _MOST_IN_WORDS:
        whose = (
            "The readers' efficiencies by d_A were"
            if table["modality"].duplicated().any()
            else "The efficiency by d_A was"
        )
        yield f"{whose} {listed(each)}."


def _rate(name: str, rate: Range) -> str:
    low, high = rate
    return f"a {name} rate " + (f"of {low:.3g}" if low == high else f"estimated from 0 to {high}")


def _curves(study: Study, plan: Plan) -> str:
    options, confidence = plan.options, percent(plan.options.level)
    if study.has_one_level:
        return f"Proportions correct have {confidence} Wilson intervals, and were turned into d_A."
    if study.is_rated:
        return (
            "At each level, d_A was √2 times the normal quantile of the empirical AUC "
            f"{cite('bamber')}; for yes/no answers, d′ was also found from hits and false alarms, "
            f"and took its place. Thresholds and their {confidence} confidence intervals came "
            "from a weighted line through the origin of d_A against the level, with the "
            f"covariances of {cite('delong')}."
        )
    shape = options.sigmoid if options.sigmoid == "logistic" else options.sigmoid.capitalize()
    axis = f"the {when(plan.is_log and options.sigmoid != 'weibull', 'logarithm of the ')}level"
    method = "least squares" if options.estimator == "least-squares" else "maximum likelihood"
    text = (
        f"A {shape} function of {axis}, with {_rate('guess', plan.family.guess)} and "
        f"{_rate('lapse', plan.family.lapse)}, was fitted to each reader's trials under each "
        f"modality by {method} {cite('wichmann')}. Its fit was tested by Pearson's statistic "
        f"against simulated samples. Thresholds have {confidence} profile-likelihood intervals."
    )
    if any(series.is_adaptive for series in study.series):
        text += (
            f" For staircases {cite('levitt')}, these were widened by a factor calibrated by "
            "simulation and, for positive levels, assumed a slope of at least that of a Weibull "
            f"exponent of {LEAST_WEIBULL_SLOPE}, or half the fitted slope if that was "
            "less."
        )
    return text


def methods(study: Study, tables: Tables, plan: Plan) -> str:
    parts = [design(study, plan), _curves(study, plan)]
    if (table := tables["comparisons"])["estimate"].count():
        parts.append(
            "Modalities were compared by the human readers' "
            f"{when(plan.is_log, 'log ')}thresholds, by the method of Obuchowski and Rockette "
            f"{cite('obuchowski', 'hillis')}, which is a t test over readers where they share no "
            "images."
        )
        if len(table) > len(plan.at):
            parts.append(f"P-values were adjusted over the pairs by Holm's method {cite('holm')}.")
    if study.ideal:
        parts.append(
            f"Efficiency was the squared ratio of a reader's d_A to that of {study.ideal}, each "
            "taken as proportional to the level, and also the squared inverse ratio of their "
            f"levels for {aim(study, EFFICIENCY_PC)}."
        )
    return " ".join(parts)
