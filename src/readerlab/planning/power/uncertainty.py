"""How far the chosen plan's power could be off, if the variances are not as estimated."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from readerlab.planning.power.calculators import ByFormula, Point
from readerlab.planning.scenarios.pilot_levels import Luck
from readerlab.planning.scenarios.scenario import DetectionScenario, Scenario

_PERCENTILES = {"Unlucky (10th percentile)": 10, "Median": 50, "Lucky (90th percentile)": 90}


@dataclass(frozen=True)
class Uncertainty:
    table: pd.DataFrame  # scenario, power; and mc_se and failed, if simulated
    assurance: float = np.nan  # the share of a pilot's redrawn variances that reach the target
    points: list[Point] = field(default_factory=list)

    @property
    def range(self) -> tuple[float, float]:
        return self.table["power"].min(), self.table["power"].max()


def uncertainty(calculator: ByFormula, chosen: Point) -> Uncertainty | None:
    scenario = calculator.scenario
    if isinstance(scenario, DetectionScenario) and scenario.with_luck:
        return _of_pilot(calculator, scenario.with_luck, chosen)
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
    calculator: ByFormula, with_luck: Callable[[Luck], Scenario], chosen: Point
) -> Uncertainty:
    options = calculator.options
    shares = np.random.default_rng(options.seed).random((options.resamples, 2))
    possible = [with_luck(Luck(*pair)) for pair in shares]
    powers = np.array(calculator.powers(possible, chosen.plan, chosen.effect))
    found = np.percentile(powers, list(_PERCENTILES.values()))
    table = pd.DataFrame({"scenario": list(_PERCENTILES), "power": found})
    return Uncertainty(table, float(np.mean(powers >= options.target)))
