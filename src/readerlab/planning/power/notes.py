"""What changes how a plan should be read."""

from collections.abc import Iterator

import pandas as pd

from readerlab.core.phrases import counted, listed, when
from readerlab.core.result import Note
from readerlab.planning.models.latent_moments import true_components
from readerlab.planning.power import wording
from readerlab.planning.power.calculators import Point
from readerlab.planning.power.formula import Expected
from readerlab.planning.power.sizing import LEAST_SOUGHT, Sizing, needed_classes
from readerlab.planning.scenarios.scenario import DetectionScenario

_FORMULA_READERS = 5
_FORMULA_CASES = 10  # of each class, for each reader
_FORMULA_FIGURE = 0.93
_LARGEST_MISFIT = 0.03


def plan_notes(sizing: Sizing, tables: dict[str, pd.DataFrame]) -> Iterator[Note]:
    yield from sizing.scenario.notes
    if tables["power"]["power"].isna().any():
        yield Note("out_of_reach", "A plan with no power in the table does not reach the target.")
    if "failures" in tables:
        failures = tables["failures"]
        tally = sizing.chosen.tally if sizing.chosen else None
        yield Note(
            "failed_simulations",
            f"{counted(failures['failed'].sum(), 'simulated study', 'simulated studies')} gave no "
            "result, in all that was simulated, and counted as finding nothing: "
            f"{listed(failures['reason'].unique(), 'or')}.",
            caution=tally is None or tally.n_failed > 0.01 * tally.n,
        )
    if sizing.chosen:
        yield from _of_chosen(sizing, sizing.chosen)


def _of_chosen(sizing: Sizing, chosen: Point) -> Iterator[Note]:
    scenario, plan = sizing.scenario, chosen.plan
    classes = needed_classes(scenario)
    if sizing.sought == "cases" and plan.cases == plan.fewest_cases(classes, LEAST_SOUGHT):
        yield Note(
            "fewest_cases",
            f"Fewer cases were not tried, so that each reader has {LEAST_SOUGHT} of each kind.",
        )
    if sizing.options.design == "all" and not sizing.options.has_costs:
        yield Note(
            "no_costs",
            "Designs were ranked by their readings alone, as if readers and cases cost nothing. "
            "Give --cost-reader, --cost-case and --cost-reading.",
            caution=True,
        )
    if scenario.observed is not None:
        yield Note(
            "pilot_effect",
            "The pilot itself found "
            f"{wording.effect_words(scenario, round(scenario.observed, 3))}. Plan for the "
            "smallest effect that matters, as a pilot's is too uncertain.",
        )
        is_opposed = (scenario.observed - scenario.no_effect) * (
            chosen.effect - scenario.no_effect
        ) < 0
        if sizing.options.reference is None:
            yield Note(
                "reference",
                f"The plan is for {scenario.assumed['compare']} against "
                f"{scenario.assumed['reference']} as the established "
                f"one{when(is_opposed, ', though the pilot went the other way')}. If that is the "
                "wrong way round, give --reference.",
                caution=is_opposed or sizing.options.margin is not None,
            )
    if not isinstance(scenario, DetectionScenario):
        return
    if sizing.is_simulated:
        yield from _misfit(scenario, chosen)
        return
    reasons = {
        f"fewer than {_FORMULA_READERS} readers": plan.readers < _FORMULA_READERS,
        "few cases for each reader": min(plan.loads(k).min() for k in classes) < _FORMULA_CASES,
        "figures near 1": scenario.baseline + max(chosen.effect, 0) > _FORMULA_FIGURE,
    }
    if found := [reason for reason, holds in reasons.items() if holds]:
        can_check = scenario.outcome != "other" and not sizing.options.fixed
        yield Note(
            "rough_formula",
            f"With {listed(found)}, the formula can be several points off."
            + when(can_check, " Check the plan with --method simulation."),
            caution=True,
        )


def _misfit(scenario: DetectionScenario, chosen: Point) -> Iterator[Note]:
    if scenario.pilot is None:
        return
    of_model, of_pilot = (
        Expected.of(each, chosen.plan).pooled.variance
        for each in (
            true_components(scenario.model(chosen.effect)),
            scenario.components(chosen.effect),
        )
    )
    if abs(excess := (of_model / of_pilot) ** 0.5 - 1) > _LARGEST_MISFIT:
        yield Note(
            "model_misfit",
            f"The simulated studies have a standard error {abs(excess):.0%} "
            f"{'larger' if excess > 0 else 'smaller'} than the pilot's variances give, as the "
            "model fits the pilot only roughly. Compare with --method "
            "formula, and plan for the lower power.",
            caution=True,
        )
