"""Formula against simulation, in each design: python benchmarks/power_agreement.py

Each row takes the cases that the formula asks for, and simulates that study with the default
analysis. It takes about a quarter of an hour of one core.
"""

import argparse

import readerlab
from readerlab.numerics.workers import Workers
from readerlab.planning.options import PowerOptions
from readerlab.planning.power.trials import Trial, TrialCounts
from readerlab.planning.scenarios.assumptions import stated_scenario

DESIGNS = ("crossed", "split-plot", "doctor-patient", "hybrid")
AUC = {"effect": 0.06, "effect_sd": 0.02}
SITUATIONS = {
    "AUC 0.80 to 0.86": (AUC, (5, 10), 0.8),
    "The same, for 50% power": (AUC, (5,), 0.5),
    "The same, unpaired": (AUC | {"effect": 0.08, "unpaired": True}, (5,), 0.8),
    "Non-inferior by 0.06": ({"margin": 0.06, "effect_sd": 0.02}, (5,), 0.8),
    "Non-inferior by 0.05 at 0.96": ({"margin": 0.05, "baseline": 0.96}, (7,), 0.8),
    "That, for 50% power": ({"margin": 0.05, "baseline": 0.96}, (7,), 0.5),
    "AUC 0.90 to 0.95": ({"baseline": 0.9, "effect": 0.05}, (6,), 0.8),
    "Five grades, SD ratio 1.5": (AUC | {"grades": 5, "sd_ratio": 1.5}, (6,), 0.8),
    "Proportion correct": ({"outcome": "pc", "effect": 0.08}, (5, 10), 0.8),
    "Sensitivity 0.80 to 0.90": ({"outcome": "sensitivity", "effect": 0.1}, (6,), 0.8),
    "wAFROC 0.80 to 0.88": ({"outcome": "froc", "effect": 0.08}, (5,), 0.8),
}


def compared(options: dict, target: float, n_studies: int, jobs: int | None) -> tuple[str, float]:
    formula = readerlab.power(**options, target=target).tables["power"].iloc[0]
    simulated = simulated_power(options, formula["cases"], n_studies, jobs)
    return f"{100 * formula['power']:.1f} / {100 * simulated:.1f}", formula["power"] - simulated


def simulated_power(options: dict, cases: int, n_studies: int, jobs: int | None) -> float:
    """Without the report's further simulations, of other assumptions."""
    asked = PowerOptions(**options)
    scenario = stated_scenario(asked)
    plan = scenario.plan(asked, asked.design, asked.n_readers, int(cases))
    trial = Trial(scenario.model(asked.effect or 0), plan, symmetric=asked.symmetric)
    results = trial.run(Workers(jobs), n_studies, 1)
    return TrialCounts.of(results, 0.95, asked.margin and -asked.margin).power


def main(n_studies: int, jobs: int | None) -> None:
    print(f"| Situation | Readers | {' | '.join(DESIGNS)} |\n|---|---|---|---|---|---|")
    gaps = []
    for name, (options, counts, target) in SITUATIONS.items():
        for n_readers in counts:
            plans = [options | {"design": design, "n_readers": n_readers} for design in DESIGNS]
            cells, own = zip(*(compared(p, target, n_studies, jobs) for p in plans), strict=True)
            gaps += own
            print(f"| {name} | {n_readers} | {' | '.join(cells)} |", flush=True)
    print(
        f"\nThe formula is from {-100 * min(gaps):.1f} points below simulation to "
        f"{100 * max(gaps):.1f} above."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=4000)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    main(arguments.studies, arguments.jobs)
