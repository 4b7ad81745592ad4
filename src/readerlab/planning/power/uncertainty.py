"""How far the chosen plan's power could be off, if the variances are not as estimated."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from readerlab.numerics.workers import Workers
from readerlab.planning.power.calculators import ByFormula, Point
from readerlab.planning.scenarios.detection_pilot import DetectionPilot
from readerlab.planning.scenarios.scenario import DetectionScenario

_PERCENTILES = {"Unlucky (10th percentile)": 10, "Median": 50, "Lucky (90th percentile)": 90}


@dataclass(frozen=True)
class Uncertainty:
    table: pd.DataFrame  # scenario, power; and mc_se and failed, if simulated
    assurance: float = np.nan  # the share of a pilot's redrawn variances that reach the target
    n_failed: int = 0
    points: list[Point] = field(default_factory=list)

    @property
    def range(self) -> tuple[float, float]:
        return self.table["power"].min(), self.table["power"].max()


def uncertainty(calculator: ByFormula, chosen: Point, workers: Workers) -> Uncertainty | None:
    scenario = calculator.scenario
    if isinstance(scenario, DetectionScenario) and scenario.pilot:
        return _of_pilot(calculator, scenario.pilot, chosen, workers)
    points = []
    for variant in scenario.variants.values():
        if variant.effect_range[0] <= chosen.effect <= variant.effect_range[1]:
            points.append(replace(calculator, scenario=variant).point(chosen.plan, chosen.effect))
    if not points or len(points) < len(scenario.variants):
        return None
    table = pd.DataFrame({"scenario": list(scenario.variants), "power": [p.power for p in points]})
    if tallies := [point.tally for point in points if point.tally]:
        table = table.assign(mc_se=[t.se for t in tallies], failed=[t.n_failed for t in tallies])
    return Uncertainty(table, points=points)


def _of_pilot(
    calculator: ByFormula, pilot: DetectionPilot, chosen: Point, workers: Workers
) -> Uncertainty | None:
    options = calculator.options
    # Workers need the formula and no more; a calculator may hold a progress bar.
    plain = ByFormula(calculator.scenario, calculator.formula, options)
    task = partial(_redrawn_power, plain, pilot, chosen)
    powers = np.fromiter(
        workers.run(task, options.resamples, options.seed, "Redrawing the pilot"), float
    )
    known = powers[~np.isnan(powers)]
    if not len(known):
        return None
    found = np.percentile(known, list(_PERCENTILES.values()))
    table = pd.DataFrame({"scenario": list(_PERCENTILES), "power": found})
    return Uncertainty(table, float(np.mean(known >= options.target)), len(powers) - len(known))


def _redrawn_power(
    calculator: ByFormula, pilot: DetectionPilot, chosen: Point, seed: np.random.SeedSequence
) -> float:
    components, stated = pilot.redrawn(seed), calculator.options.effect_sd
    if (
        components is None
        or not sum(components.sizes_of_cases(chosen.plan.same_cases).values()) > 0
    ):
        return np.nan
    if stated is not None:
        components = components.with_effect_variance(stated**2)
    distance, drift = calculator.distance(chosen.effect), calculator.scenario.drift(chosen.effect)
    return calculator.formula.power(components, chosen.plan, distance, drift)
