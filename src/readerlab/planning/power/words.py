"""A plan in words: the conclusion, and the sample-size paragraph for a protocol."""

import math
from collections.abc import Iterator

from readerlab.analysis.common.references import cite
from readerlab.core.phrases import counted, percent, when
from readerlab.core.version import __version__
from readerlab.planning.models.sampling_plan import SamplingPlan
from readerlab.planning.options import DESIGNS
from readerlab.planning.outcomes import with_article
from readerlab.planning.power.calculators import Point
from readerlab.planning.power.findings import LIMITS, PERCENTILES, PowerFindings
from readerlab.planning.power.sizing import PlanRow, Sought
from readerlab.planning.scenarios.scenario import Scenario
from readerlab.planning.scenarios.words import assumptions, design_name, size, source

_QUESTIONS = {
    Sought.POWER: "The power",
    Sought.CASES: "The cases needed for {target} power",
    Sought.READERS: "The readers needed for {target} power",
    Sought.EFFECT: "The smallest {effect} that is detected with {target} power",
}
_PERCENTILES = "Unlucky (10th percentile)", "Median", "Lucky (90th percentile)"
_SAMPLED = {
    None: "readers and cases both random",
    "readers": "readers fixed and cases random",
    "cases": "cases fixed and readers random",
}


def question(found: PowerFindings) -> str:
    scenario, target = found.scenario, percent(found.options.target)
    sought = _QUESTIONS[found.sought].format(target=target, effect=scenario.outcome.effect_name)
    how = "simulation" if found.is_simulated else "formula"
    return f"{sought}, by {how}, from {source(scenario)}."


def conclusion(found: PowerFindings) -> str:
    chosen = found.chosen
    rows = [row for row in found.rows if not chosen or row.plan.design == chosen.plan.design]
    answer = _answer(found, chosen) if chosen else ()
    return " ".join([*answer, *_out_of_reach(found, rows), *_doubts(found)])


def methods(found: PowerFindings) -> str:
    chosen, options, scenario = found.chosen, found.options, found.scenario
    alpha = round(1 - options.level, 10)
    test = f"one-sided test at {alpha / 2:g}" if options.margin else f"two-sided test at {alpha:g}"
    if chosen:
        gives = f"This gives {_power(found, chosen)}, in a {test} with {_SAMPLED[options.fixed]}."
        first = [_layout(scenario, chosen.plan), gives]
    else:
        first = ["No plan that reaches the target was found.", *_out_of_reach(found, found.rows)]
    made = f"The calculation was made with readerlab {__version__}."
    return " ".join([*first, assumptions(scenario), _method(found), *_doubts(found), made])


def aim(found: PowerFindings, effect: float) -> str:
    outcome, margin = found.scenario.outcome, found.options.margin
    words = outcome.effect_words(effect)
    if margin is None:
        return f"to detect {words}"
    truth = "no true difference" if effect == outcome.no_effect else f"in truth {words}"
    ruled_out = outcome.effect_words(outcome.null(margin))
    return f"to show non-inferiority (to rule out {ruled_out}) if there is {truth}"


def variances(found: PowerFindings, step: float) -> str:
    """What they are instead, at one of the points of `found.doubt`."""
    scenario, both = found.scenario, "Readers' and cases' effects vary"
    if found.doubt.assurance is not None:
        return _PERCENTILES[PERCENTILES.index(step)]
    if scenario.origin:
        return f"{both} at the pilot's {'lower' if step == min(LIMITS) else 'upper'} 80% limits"
    how = "half as much" if step < 1 else "50% more"
    if "case_effect_sd" in scenario.assumed:
        return f"{both} {how}"
    return f"Readers' effects vary {how} (SD {step * scenario.assumed['effect_sd']:.3g})"


def _share(power: float) -> str:
    """Rounded down, so that 79.96% does not pass for a target of 80%."""
    return "over 99.9%" if power > 0.999 else f"{math.floor(1000 * power + 1e-9) / 10:.1f}%"


def _power(found: PowerFindings, point: Point) -> str:
    power, tally = f"{_share(point.power)} power", point.tally
    if tally and tally.n_found == tally.n:
        least = _share(0.05 ** (1 / tally.n)).removeprefix("over ")
        power = f"a power of at least {least} (all {tally.n:,} simulated studies succeeded)"
    elif tally:
        power += f" (Monte Carlo standard error {100 * tally.se:.1f} points)"
    return f"{power} {aim(found, point.effect)}"


def _study(scenario: Scenario, plan: SamplingPlan) -> str:
    return f"{size(scenario, plan)} in {with_article(design_name(plan))}"


def _answer(found: PowerFindings, chosen: Point) -> Iterator[str]:
    yield f"{_study(found.scenario, chosen.plan)} give {_power(found, chosen)}."
    options, target = found.options, percent(found.options.target)
    is_several = sum(row.point is not None for row in found.rows) > 1
    if chosen.power < options.target:
        most = when(is_several, "the most of these plans, and ")
        yield f"That is {most}below the target of {target}."
    elif is_several and found.sought is not Sought.EFFECT:
        best = "costs least" if options.has_costs else "takes the fewest readings"
        cost = found.by_formula.cost(chosen.plan)
        yield f"Of the plans listed that reach {target}, it {best} ({cost:,.0f})."


def _out_of_reach(found: PowerFindings, rows: list[PlanRow]) -> Iterator[str]:
    options, by_formula, target = found.options, found.by_formula, percent(found.options.target)
    if found.sought is Sought.POWER and options.margin and by_formula.distance(found.effect) <= 0:
        yield "That effect is not within the margin, so no study can show non-inferiority."
        return
    short = [row for row in rows if not row.point or row.point.power < options.target]
    if futile := [row for row in short if row.ceiling < options.target]:
        most = max(futile, key=lambda row: row.plan.readers)
        why = "readers differ so much that"
        origin = found.scenario.origin
        if by_formula.is_averaged or (origin and origin.seems_alike and not origin.is_textbook):
            why = "if readers differ by as much as the pilot could have missed,"
        yield (
            f"With {most.plan.readers} readers or fewer, no number of cases is enough: {why} "
            f"the power levels off at {_share(most.ceiling)}."
        )
    missed = [row.plan for row in short if not row.point and row not in futile]
    if missed and found.sought is Sought.EFFECT:
        given = size(found.scenario, missed[-1])
        yield f"With {given}, no possible effect is detected with {target} power."
    elif missed:
        plan = missed[-1]
        given, tried = counted(plan.readers, "reader"), counted(plan.cases, "case")
        given, tried = (given, tried) if found.sought is Sought.CASES else (tried, given)
        reached = _share(by_formula.predicted(plan, found.effect))
        yield (
            f"With {given}, no plan of up to {tried} was found to have {target} power"
            f"{when(not found.is_simulated, f'; the largest has {reached}')}."
        )


def _doubts(found: PowerFindings) -> Iterator[str]:
    powers = found.doubt.powers
    if len(powers) > 1 and found.scenario.origin:
        lead = "Given how uncertain the pilot's variances are, the power"
        if found.by_formula.is_averaged:
            lead = "The power is averaged over what the pilot leaves uncertain, and"
        how = when(found.is_simulated and found.doubt.assurance is not None, ", by formula")
        low, high = _share(min(powers)), _share(max(powers))
        yield f"{lead} could be from {low} to {high} (80% range{how})."
    elif len(powers) > 1:
        yield f"If the effect varies 50% more than assumed, the power is {_share(powers[-1])}."
    row = next((row for row in found.rows if row.point is found.chosen), found.rows[-1])
    if not math.isnan(value := row.plug_in):
        about, readers = when(found.is_simulated, "about "), counted(row.plan.readers, "reader")
        would = {
            Sought.POWER: f"give {about}{_share(value)} power",
            Sought.CASES: f"ask for {about}{value:,.0f} cases with {readers}",
            Sought.READERS: f"ask for {about}{value:,.0f} readers",
            Sought.EFFECT: f"detect {about}{found.scenario.outcome.effect_words(value)}",
        }[found.sought]
        yield f"Taking the pilot's variances as exact (plug-in) would {would}."


def _layout(scenario: Scenario, plan: SamplingPlan) -> str:
    who = DESIGNS[plan.design].who_reads.format(*plan.setting.values())
    how = "each case is shown under both modalities"
    if scenario.outcome.is_pairs:
        how = "the two images of a case are shown side by side"
    elif not plan.same_cases:
        how = "each modality has its own half of the cases"
    how += when("doses" in scenario.assumed, ", at every dose")
    return (
        f"The study will have {_study(scenario, plan)}: {who}, and {how}. That makes "
        f"{scenario.n_readings(plan):,} readings."
    )


def _method(found: PowerFindings) -> str:
    scenario, options, chosen = found.scenario, found.options, found.chosen
    formula, model = found.by_formula.formula, scenario.outcome.model
    analysis, has_formula = formula.rule.analysis, scenario.outcome.has_formula
    if formula.is_textbook:
        return (
            "Power was computed by the formula of Hillis, Obuchowski and Berbaum "
            f"{cite('hillis2011')}, for an analysis by {analysis}."
        )
    analysis += when(has_formula and options.margin and not options.symmetric, " with score limits")
    if not found.is_simulated:
        basis = f"the variance components{when(not scenario.origin, f' of {model}')}"
        return f"Power was computed from {basis}, for an analysis by {analysis}."
    text = (
        f"Power was estimated from {options.simulations:,} studies simulated from {model} "
        f"(seed {options.seed}), each analysed as the study will be, by {analysis}."
    )
    if chosen and chosen.tally and (failed := chosen.tally.n_failed):
        text += f" Those that gave no result ({failed:,}) were counted as finding nothing."
    if chosen and has_formula and scenario.origin:
        power = found.by_formula.predicted(chosen.plan, chosen.effect)
        text += f" The pilot's variances give {_share(power)} by formula."
    return text
