"""The true power of studies that were sized from a small pilot: python benchmarks/pilot_plans.py

Each simulated pilot sizes a study for 80% power. That plan's power then follows, by formula, from
the model that the pilots came from. The prior and the cases' degrees of freedom were chosen on
other seeds, with settings like the first six.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from readerlab.numerics.workers import Workers
from readerlab.planning.analysed.pilots import open_scenario
from readerlab.planning.methods import METHODS
from readerlab.planning.models.sampling_plan import SamplingPlan
from readerlab.planning.options import PowerOptions
from readerlab.planning.power.calculators import ByFormula
from readerlab.planning.scenarios.assumptions import stated_scenario
from readerlab.ratings.options import ReadOptions

SEED, N_PILOTS, MOST_CASES = 2011, 300, 5000
# The truth, the study's readers, and the pilots.
SETTINGS = [
    *(
        (PowerOptions(effect=0.05, effect_sd=sd), 10, pilot)
        for sd in (0.0, 0.015, 0.03)
        for pilot in (SamplingPlan(4, 60), SamplingPlan(6, 120))
    ),
    (PowerOptions(effect=0.06, effect_sd=0.045), 15, SamplingPlan(5, 80)),
    (PowerOptions(effect=0.06, effect_sd=0.02, grades=5), 6, SamplingPlan(5, 80)),
    (PowerOptions(effect=0.04, baseline=0.92, effect_sd=0.012), 8, SamplingPlan(5, 100)),
    (PowerOptions(effect=0.08, effect_sd=0.04, outcome="pc"), 12, SamplingPlan(3, 50)),
    (PowerOptions(effect=0.0, margin=0.06, effect_sd=0.025), 8, SamplingPlan(4, 80)),
]


def sized(stated: PowerOptions, readers: int, pilot: SamplingPlan, seed: np.random.SeedSequence):
    """The cases and the true power: by default, and with the variances taken as exact. Where no
    number of cases is thought to be enough, there is no plan."""
    truth, found = ByFormula(stated_scenario(stated), stated), []
    table, _ = truth.scenario.model(stated.effect).tables(np.random.default_rng(seed), pilot)
    asked = PowerOptions(effect=stated.effect, margin=stated.margin)
    scenario, _ = open_scenario(table, asked, ReadOptions(), METHODS["formula"])
    for options in (asked, replace(asked, plug_in=True)):
        point = ByFormula(scenario, options).solve(
            lambda cases: (SamplingPlan(readers, cases), stated.effect), 20, MOST_CASES
        )
        found.append(
            (point.plan.cases, truth.predicted(point.plan, stated.effect)) if point else (0, np.nan)
        )
    return found


def row(index: int, stated: PowerOptions, readers: int, pilot: SamplingPlan) -> str:
    task = partial(sized, stated, readers, pilot)
    found, cells = np.array(list(Workers().run(task, N_PILOTS, [SEED, index]))), []
    for cases, power in found.transpose(1, 2, 0):
        made = power[cases > 0]
        cells += [f"{np.median(cases[cases > 0]):.0f}", f"{made.mean():.0%}"]
        cells += [f"{np.mean(made < 0.7):.0%}", f"{np.mean(cases == 0):.0%}"]
    baseline = stated.baseline or 0.8
    truth = f"{stated.outcome or 'AUC'} {baseline:.2f} to {baseline + stated.effect:.2f}"
    truth += f", margin {stated.margin}" if stated.margin else ""
    about = [truth, f"{stated.effect_sd:g}", f"{pilot.readers} x {pilot.cases}", str(readers)]
    return f"| {' | '.join([*about, *cells[:7]])} |"


if __name__ == "__main__":
    print(
        "| Truth | `--effect-sd` | Pilot | Readers | Median cases | Mean power | Under 70% | No "
        "plan | Plug-in: cases | Mean power | Under 70% |\n" + "|---" * 11 + "|"
    )
    for number, setting in enumerate(SETTINGS):
        print(row(number, *setting), flush=True)
