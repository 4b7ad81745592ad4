"""A plan in words: the conclusion, and the sample-size paragraph for a protocol."""

import math

from readerlab.analysis.common.references import cite
from readerlab.core.phrases import counted, listed, percent, when
from readerlab.core.version import __version__
from readerlab.planning.models.plan import Plan
from readerlab.planning.power.calculators import Point
from readerlab.planning.power.sizing import Row, Sizing, n_readings
from readerlab.planning.power.uncertainty import Uncertainty
from readerlab.planning.scenarios.pilot_levels import SD_RAISED, TAKEN_AS_ALIKE
from readerlab.planning.scenarios.scenario import DetectionScenario, Scenario

_ASSUMED = {
    "reader_sd": "a standard deviation (SD) between readers of {}",
    "effect_sd": "an SD of {} in the readers' own effects",
    "case_sd": "an SD between cases of {}",
    "case_effect_sd": "an SD of {} in the cases' own effects",
    "reader_correlation": "a correlation of {} between two readers' latent scores",
    "modality_correlation": "a correlation of {} between one reader's latent scores under the two "
    "modalities",
    "sd_ratio": "a ratio of {} between the SDs of diseased and non-diseased cases",
    "grades": "a scale of {} grades",
    "lesions_per_case": "{} lesions per diseased case",
    "false_marks": "a mean number of false marks per case of {}",
    "side_bias": "a side bias of {}",
    "doses": "doses of {}",
    "dose_odds": "an odds ratio of {} for a doubled dose",
}


def share(power: float) -> str:
    """Rounded down, so that 79.96% does not pass for a target of 80%."""
    return "over 99.9%" if power > 0.999 else f"{math.floor(1000 * power + 1e-9) / 10:.1f}%"


def has_truth(scenario: Scenario) -> bool:
    return isinstance(scenario, DetectionScenario) and scenario.outcome != "pc"


def size(scenario: Scenario, plan: Plan) -> str:
    diseased = when(has_truth(scenario), f" ({plan.n_present * plan.n_sets:,} diseased)")
    return f"{counted(plan.readers, 'reader')} and {counted(plan.cases, 'case')}{diseased}"


def design_name(plan: Plan) -> str:
    return f"{when(not plan.same_cases, 'unpaired ')}{plan.design} design"


def _a(words: str) -> str:
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def effect_words(scenario: Scenario, effect: float) -> str:
    if scenario.outcome == "dose" and effect < 0:
        return f"a rise in dose of {percent(round(-effect, 4))}"
    value = percent(round(effect, 4)) if scenario.outcome == "dose" else f"{effect:.4g}"
    return f"{_a(scenario.effect_name)} of {value.replace('-', '−')}"


def aim(sizing: Sizing, effect: float) -> str:
    scenario, margin = sizing.scenario, sizing.options.margin
    if margin is None:
        return f"to detect {effect_words(scenario, effect)}"
    truth = (
        "no true difference"
        if effect == scenario.no_effect
        else f"in truth {effect_words(scenario, effect)}"
    )
    return (
        f"to show non-inferiority (to rule out {effect_words(scenario, scenario.null(margin))}) "
        f"if there is {truth}"
    )


def _power(point: Point) -> str:
    if point.tally and point.tally.n_found == point.tally.n:
        least = share(0.05 ** (1 / point.tally.n)).removeprefix("over ")
        return f"a power of at least {least} (all {point.tally.n:,} simulated studies succeeded)"
    error = (
        f" (Monte Carlo standard error {100 * point.tally.se:.1f} points)" if point.tally else ""
    )
    return f"{share(point.power)} power{error}"


def question(sizing: Sizing) -> str:
    scenario, target = sizing.scenario, percent(sizing.options.target)
    sought = {
        "power": "The power",
        "cases": f"The cases needed for {target} power",
        "readers": f"The readers needed for {target} power",
        "effect": f"The smallest {scenario.effect_name} that is detected with {target} power",
    }[sizing.sought]
    return (
        f"{sought}, by {'simulation' if sizing.is_simulated else 'formula'}, from "
        f"{scenario.origin or 'stated assumptions'}."
    )


def conclusion(sizing: Sizing, doubt: Uncertainty | None) -> str:
    chosen, options, sentences = sizing.chosen, sizing.options, []
    if chosen:
        plan = chosen.plan
        sentences.append(
            f"{size(sizing.scenario, plan)} in {_a(design_name(plan))} give {_power(chosen)} "
            f"{aim(sizing, chosen.effect)}."
        )
        is_several = sum(row.point is not None for row in sizing.rows) > 1
        if chosen.power < options.target:
            sentences.append(
                f"That is {when(is_several, 'the most of these plans, and ')}below the target of "
                f"{percent(options.target)}."
            )
        elif is_several and sizing.sought != "effect":
            best = (
                f"costs least ({sizing.cost(plan):,.0f})"
                if options.has_costs
                else f"takes the fewest readings ({sizing.cost(plan):,.0f})"
            )
            sentences.append(
                f"Of the plans listed that reach {percent(options.target)}, it {best}."
            )
    rows = [row for row in sizing.rows if not chosen or row.plan.design == chosen.plan.design]
    return " ".join(
        [*sentences, *_out_of_reach(sizing, rows), *_doubt(sizing, doubt), *_plug_in(sizing)]
    )


def _out_of_reach(sizing: Sizing, rows: list[Row]) -> list[str]:
    target, sentences = percent(sizing.options.target), []
    short = [row for row in rows if not row.point or row.point.power < sizing.options.target]
    if (
        sizing.sought == "power"
        and sizing.options.margin
        and sizing.calculator.distance(sizing.effect) <= 0
    ):
        return ["That effect is not within the margin, so no study can show non-inferiority."]
    if futile := [row for row in short if row.ceiling < sizing.options.target]:
        most = max(futile, key=lambda row: row.plan.readers)
        why = "readers differ so much that"
        if sizing.calculator.is_averaged or SD_RAISED in sizing.scenario.notes:
            why = "if readers differ by as much as the pilot could have missed,"
        sentences.append(
            f"With {most.plan.readers} readers or fewer, no number of cases is enough: {why} "
            f"the power levels off at {share(most.ceiling)}."
        )
    missed = [row.plan for row in short if not row.point and row not in futile]
    if missed and sizing.sought == "effect":
        sentences.append(
            f"With {size(sizing.scenario, missed[-1])}, no possible effect is detected with "
            f"{target} power."
        )
    elif missed:
        plan = missed[-1]
        given, tried = counted(plan.readers, "reader"), counted(plan.cases, "case")
        given, tried = (given, tried) if sizing.sought == "cases" else (tried, given)
        reached = share(sizing.calculator.predicted(plan, sizing.effect))
        sentences.append(
            f"With {given}, no plan of up to {tried} was found to have {target} power"
            f"{when(not sizing.is_simulated, f'; the largest has {reached}')}."
        )
    return sentences


def _doubt(sizing: Sizing, doubt: Uncertainty | None) -> list[str]:
    if doubt is None or len(doubt.table) < 2:
        return []
    low, high = map(share, doubt.range)
    if sizing.scenario.origin:
        lead = (
            "The power is averaged over what the pilot leaves uncertain, and"
            if sizing.calculator.is_averaged
            else "Given how uncertain the pilot's variances are, the power"
        )
        return [
            f"{lead} could be from {low} to "
            f"{high} (80% range{when(sizing.is_simulated and not doubt.points, ', by formula')})."
        ]
    return [
        f"If the effect varies 50% more than assumed, the power is "
        f"{share(doubt.table['power'].iloc[-1])}."
    ]


def _plug_in(sizing: Sizing) -> list[str]:
    row = next((row for row in sizing.rows if row.point is sizing.chosen), sizing.rows[-1])
    if math.isnan(value := row.plug_in):
        return []
    about = when(sizing.is_simulated, "about ")
    found = {
        "power": f"give {about}{share(value)} power",
        "cases": f"ask for {about}{value:,.0f} cases with {counted(row.plan.readers, 'reader')}",
        "readers": f"ask for {about}{value:,.0f} readers",
        "effect": f"detect {about}{effect_words(sizing.scenario, value)}",
    }[sizing.sought]
    return [f"Taking the pilot's variances as exact (plug-in) would {found}."]


def layout(scenario: Scenario, plan: Plan) -> str:
    """Who reads what."""
    who = {
        "crossed": "every reader reads every case",
        "split-plot": f"readers and cases are divided into {plan.groups} groups, and each reader "
        "reads the cases of their group",
        "doctor-patient": "each reader reads their own cases",
        "hybrid": f"each case is read by {plan.readers_per_case} of the readers, in rotation",
    }[plan.design]
    how = "each case is shown under both modalities"
    if scenario.outcome == "pairs":
        how = "the two images of a case are shown side by side"
    elif not plan.same_cases:
        how = "each modality has its own half of the cases"
    how += when(scenario.outcome == "dose", ", at every dose")
    return (
        f"The study will have {size(scenario, plan)} in {_a(design_name(plan))}: {who}, and {how}. "
        f"That makes {n_readings(scenario, plan):,} readings."
    )


def assumptions(scenario: Scenario) -> str:
    values = {name: value for name, value in scenario.assumed.items() if value is not None}
    if values.get("sd_ratio") in (1, "1"):
        del values["sd_ratio"]
    parts = {
        name: text.format(_value(values[name])) for name, text in _ASSUMED.items() if name in values
    }
    if "baseline" in values:
        parts = {
            "baseline": f"a reference {scenario.title} of {_value(values['baseline'])}"
        } | parts
    estimated = [
        text for name, text in parts.items() if scenario.origin and name not in scenario.stated
    ]
    assumed = [text for text in parts.values() if text not in estimated]
    sentences = [
        when(
            estimated,
            f"Variances were estimated from {scenario.origin}, with {listed(estimated, most=12)}.",
        ),
        when(
            TAKEN_AS_ALIKE in scenario.notes,
            "A few readers can seem that alike by chance, and the power is then too high.",
        ),
        when(
            SD_RAISED in scenario.notes,
            "The SD of the readers' effects was raised to one that so few could have missed.",
        ),
        when(assumed, f"We assumed {listed(assumed, most=12)}."),
        when(not isinstance(scenario, DetectionScenario), "SDs are in log odds."),
    ]
    return " ".join(filter(None, sentences))


def _value(value: object) -> str:
    if isinstance(value, str):
        return listed(value.split(","), most=12)
    if isinstance(value, list | tuple):
        return listed((f"{float(each):g}" for each in value), most=12)
    return f"{value:.3g}"


def paragraph(sizing: Sizing, doubt: Uncertainty | None) -> str:
    chosen, options, scenario = sizing.chosen, sizing.options, sizing.scenario
    alpha = round(1 - options.level, 10)
    test = f"one-sided test at {alpha / 2:g}" if options.margin else f"two-sided test at {alpha:g}"
    sampled = {
        None: "readers and cases both random",
        "readers": "readers fixed and cases random",
        "cases": "cases fixed and readers random",
    }[options.fixed]
    first = ["No plan that reaches the target was found.", *_out_of_reach(sizing, sizing.rows)]
    if chosen:
        first = [
            layout(scenario, chosen.plan),
            f"This gives {_power(chosen)} {aim(sizing, chosen.effect)}, in a {test} with "
            f"{sampled}.",
        ]
    made = f"The calculation was made with readerlab {__version__}."
    return " ".join(
        [
            *first,
            assumptions(scenario),
            _method(sizing),
            *_doubt(sizing, doubt),
            *_plug_in(sizing),
            made,
        ]
    )


def _method(sizing: Sizing) -> str:
    scenario, rule, chosen = sizing.scenario, sizing.calculator.formula.rule, sizing.chosen
    pooling = f"the method of Obuchowski, Rockette and Hillis {cite('obuchowski', 'hillis')}"
    if rule == "hillis-obuchowski-berbaum":
        return (
            "Power was computed by the formula of Hillis, Obuchowski and Berbaum "
            f"{cite('hillis2011')}, for an analysis by {pooling}."
        )
    analysis = {
        "one-shot": f"the one-shot method {cite('gallas2006', 'gallas2009')}",
        "hillis": pooling,
        "guarded": f"visual grading regression {cite('smedby')}, with the variance from {pooling}",
    }[rule]
    model = f"a Roe-Metz model {cite('roe')}" if rule != "guarded" else "a cumulative-logit model"
    if (
        isinstance(scenario, DetectionScenario)
        and sizing.options.margin
        and not sizing.options.symmetric
    ):
        analysis += " with score limits"
    if not sizing.is_simulated:
        source = when(not scenario.origin, f" of {model}")
        return (
            f"Power was computed from the variance components{source}, for an analysis by "
            f"{analysis}."
        )
    has_formula = chosen and scenario.origin and isinstance(scenario, DetectionScenario)
    by_formula = (
        share(sizing.calculator.predicted(chosen.plan, chosen.effect))
        if chosen and has_formula
        else ""
    )
    failed = chosen.tally.n_failed if chosen and chosen.tally else 0
    return (
        f"Power was estimated from {sizing.options.simulations:,} studies simulated from {model} "
        f"(seed {sizing.options.seed}), each analysed as the study will be, by {analysis}."
        + when(failed, f" Those that gave no result ({failed:,}) were counted as finding nothing.")
        + when(by_formula, f" The pilot's variances give {by_formula} by formula.")
    )
