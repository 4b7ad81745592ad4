"""The `power` command from options to result."""

from dataclasses import replace
from typing import Any

from readerlab.analysis.common.references import number_citations
from readerlab.core.errors import OptionError
from readerlab.core.result import Result, cautions_first
from readerlab.core.version import __version__
from readerlab.numerics.workers import Progress, Workers, open_workers
from readerlab.planning.options import PowerOptions
from readerlab.planning.power import sections as presentation
from readerlab.planning.power import wording
from readerlab.planning.power.calculators import ByFormula, BySimulation
from readerlab.planning.power.formula import Formula, Rule
from readerlab.planning.power.notes import plan_notes
from readerlab.planning.power.sizing import Sizing
from readerlab.planning.power.uncertainty import uncertainty
from readerlab.planning.scenarios.pilots import open_scenario
from readerlab.planning.scenarios.scenario import DetectionScenario, Scenario
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sources import Source


def run_power(
    source: Source | None,
    reading: ReadOptions,
    options: PowerOptions,
    progress: Progress | None = None,
) -> Result:
    scenario, ratings = open_scenario(source, options, reading, options.method)
    if options.method == "auto":
        is_detection = isinstance(scenario, DetectionScenario)
        options = replace(options, method="formula" if is_detection else "simulation")
    _check(scenario, options)
    with open_workers(options.jobs, options.scheduler, progress) as workers:
        sizing = Sizing(_calculator(scenario, options, workers))
        chosen = sizing.chosen
        doubt = uncertainty(sizing.calculator, chosen) if chosen else None
        tables = presentation.plan_tables(sizing, doubt)
    methods, references = number_citations(wording.paragraph(sizing, doubt))
    pilot: dict[str, Any] = {"source": "Stated assumptions"}
    if ratings is not None:
        lesions = ratings.sheet.lesions
        pilot = {**vars(ratings.options), **ratings.roles, "source": ratings.source_name}
        pilot |= {"sha256": ratings.checksum, "lesions": lesions.name if lesions else None}
    return Result(
        analysis="power",
        title="Sample size and power",
        conclusion=wording.conclusion(sizing, doubt),
        tables=tables,
        notes=cautions_first(plan_notes(sizing, tables)),
        settings={
            **vars(options),
            **pilot,
            **scenario.assumed,
            "outcome": scenario.outcome,
            "prevalence": scenario.prevalence if wording.has_truth(scenario) else None,
            "sought": sizing.sought,
            "chosen": chosen.plan.for_protocol() if chosen else None,
            "version": __version__,
        },
        sections=tuple(presentation.sections(sizing, tables, doubt)),
        methods=methods,
        references=references,
    )


def _check(scenario: Scenario, options: PowerOptions) -> None:
    if options.method != "simulation" and not isinstance(scenario, DetectionScenario):
        raise OptionError("Visual grading has no formula. Leave out --method, to simulate it.")
    if options.method == "one-shot" and scenario.outcome == "froc":
        raise OptionError("Marks are not analysed by the one-shot method. Leave out --method.")
    if options.fixed and options.method == "simulation":
        raise OptionError("--fixed is for the formulas: a simulation draws new readers and cases.")
    if isinstance(scenario, DetectionScenario) and abs(options.effect or 0) >= 1:
        raise OptionError(
            f"--effect cannot be {options.effect:g}. Give the {scenario.effect_name} as a share, "
            "such as 0.05."
        )
    if isinstance(scenario, DetectionScenario):
        scenario.check_effect(options.effect or 0)


def _calculator(scenario: Scenario, options: PowerOptions, workers: Workers) -> ByFormula:
    rule: Rule = "guarded"
    if options.method == "or":
        rule = "hillis-obuchowski-berbaum"
    elif isinstance(scenario, DetectionScenario):
        is_one_shot = scenario.pilot.is_one_shot if scenario.pilot else scenario.outcome != "froc"
        rule = "one-shot" if is_one_shot else "hillis"
    formula = Formula(
        rule, options.level, options.margin is not None, options.fixed, options.symmetric
    )
    if options.method == "simulation":
        return BySimulation(scenario, formula, options, workers)
    return ByFormula(scenario, formula, options)
