"""Convergence of staircases, and coverage of intervals, on simulated observers.

    python benchmarks/psychometric_coverage.py [SIMULATIONS]

Every study goes through `readerlab.psychometric`, and has a seed of its own.
"""

import sys
import zlib
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import readerlab
from readerlab.imaging.generated.observers import model_observer
from readerlab.imaging.generated.stimuli import Stimuli, Stimulus
from readerlab.numerics.psychometric.staircase import Staircase, constant_levels

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from observers import (
    ProportionalObserver,
    SimulatedObserver,
    simulate_constant_stimuli,
    simulate_ratings,
    simulate_staircase,
)

PC, THRESHOLD = 0.794, 10.0
PROPORTIONAL = ProportionalObserver(ProportionalObserver(1).threshold(PC) / THRESHOLD)


def generators(name, count):
    return np.random.default_rng(zlib.crc32(name.encode())).spawn(count)


def show(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def observer(**shape):
    return SimulatedObserver.with_threshold(THRESHOLD, PC, **shape)


def covers(row, truth):
    """A missing limit leaves that side open."""
    return not (row["low"] > truth or row["high"] < truth)


def staircases(rng, who, count=1, **rules):
    rule = Staircase(start=25, **rules)
    runs = [simulate_staircase(rng, who, rule).assign(staircase=n) for n in range(count)]
    return pd.concat(runs)


def constant(rng, who, trials):
    levels = constant_levels(THRESHOLD, PC, round(1 / who.curve.guess))
    return simulate_constant_stimuli(rng, who, levels, trials)


def convergence(count):
    who = observer()
    for down in (2, 3, 4, 5):
        rule = Staircase(start=15, down=down, step=0.05, trials=1000)
        means = [
            readerlab.psychometric(simulate_staircase(rng, who, rule))
            .tables["staircases"]["geometric_mean"]
            .item()
            for rng in generators(f"{down}-down", count // 10)
        ]
        reached = who.proportion(np.array(means)).mean()
        show(
            f"Proportion correct at a {down}-down staircase's reversals",
            f"{rule.target:.3f}",
            f"{reached:.3f}",
        )


DESIGNS = {
    "Constant stimuli, 6 levels × 20 trials": (partial(constant, who=observer(), trials=20), {}),
    "6 × 50": (partial(constant, who=observer(), trials=50), {}),
    "6 × 30, 4AFC": (
        partial(constant, who=observer(alternatives=4), trials=30),
        {"alternatives": 4},
    ),
    "3-down, 80 trials, 15% steps": (partial(staircases, who=observer(), trials=80, step=0.15), {}),
    "3-down, 200 trials, 10% steps": (partial(staircases, who=observer(), trials=200), {}),
    "2-down, 150 trials, 15% steps": (
        partial(staircases, who=observer(), trials=150, down=2, step=0.15),
        {},
    ),
    "Three 3-down staircases of 60 trials, 15% steps": (
        partial(staircases, who=observer(), count=3, trials=60, step=0.15),
        {},
    ),
    "1-down, `up_weight` 3, 150 trials, 8% steps": (
        partial(staircases, who=observer(), trials=150, down=1, up_weight=3, step=0.08),
        {},
    ),
    "3-down, 120 trials, 40% steps halved twice": (
        partial(staircases, who=observer(), trials=120, step=0.4, shrink_at=(2, 4)),
        {},
    ),
    "3-down, 150 trials, 15% steps; d′ proportional to the level, default curve": (
        partial(staircases, who=PROPORTIONAL, trials=150, step=0.15),
        {"sigmoid": "logistic"},
    ),
    "The same with 80 trials": (
        partial(staircases, who=PROPORTIONAL, trials=80, step=0.15),
        {"sigmoid": "logistic"},
    ),
    "6 × 50, 3% lapses, `--lapse fit`": (
        partial(constant, who=observer(lapse=0.03), trials=50),
        {"lapse": "fit"},
    ),
    "6 × 50, 3% lapses, ignored": (
        partial(constant, who=observer(lapse=0.03), trials=50),
        {},
    ),
}


RATED = {"Ratings, 4 levels × (40 + 40) trials": np.nan, "Yes/no, likewise": 0.8}


def rated(rng, criterion):
    table = simulate_ratings(rng, PROPORTIONAL.d_prime_per_level, [3, 6, 12, 24], 40)
    return table if np.isnan(criterion) else table.assign(score=1 * (table["score"] > criterion))


def thresholds(count):
    designs = DESIGNS | {name: (partial(rated, criterion=at), {}) for name, at in RATED.items()}
    for name, (simulate, options) in designs.items():
        found = []
        for rng in generators(name, count):
            result = readerlab.psychometric(
                simulate(rng), at=PC, **{"sigmoid": "weibull"} | options
            )
            row, p = result.tables["thresholds"].iloc[0], result.tables["fits"]["p"].item()
            found.append(
                (
                    covers(row, THRESHOLD),
                    row[["low", "high"]].isna().any(),
                    p < 0.05,
                    row["high"] / row["low"],
                )
            )
        covered, unbounded, misfit, _ = np.mean(found, axis=0)
        width = np.nanmedian(np.array(found)[:, 3])
        show(name, f"{covered:.1%}", f"{width:.2f}", f"{unbounded:.1%}", f"{misfit:.1%}")


def efficiency(count):
    ideal, human, rows = ProportionalObserver(0.2), ProportionalObserver(0.2 * np.sqrt(0.4)), []
    for rng in generators("efficiency", count):
        table = pd.concat(
            simulate_constant_stimuli(
                rng, who, constant_levels(who.threshold(PC), PC), trials
            ).assign(reader=name)
            for name, who, trials in (("Ideal", ideal, 500), ("R1", human, 60))
        )
        found = readerlab.psychometric(table, sigmoid="weibull", at=0.87, ideal="Ideal").tables[
            "efficiency"
        ]
        rows += [(row["formula"], row["estimate"], covers(row, 0.4)) for _, row in found.iterrows()]
    for formula, own in pd.DataFrame(rows, columns=["formula", "estimate", "covers"]).groupby(
        "formula"
    ):
        measured = f"Median {own['estimate'].median():.3f}; covers {own['covers'].mean():.1%}"
        show(f"Efficiency by {str(formula).replace('d_a', 'd_A')}", "0.4", measured)


def observers(count):
    for noise in ("white", "correlated", "power-law"):
        stimuli = Stimuli(Stimulus(size=64, noise=noise, white_noise=4))
        ideal = model_observer("ideal", stimuli)
        absent, present = (
            np.array(
                [
                    ideal.score(stimuli.image([truth, n], truth * 1.5 / ideal.d_a(1)))
                    for n in range(20 * count)
                ]
            )
            for truth in (0, 1)
        )
        measured = (present.mean() - absent.mean()) / np.sqrt((present.var() + absent.var()) / 2)
        show(f"The ideal observer's d_A in {noise} noise", "1.5", f"{measured:.3f}")


def comparisons(count):
    for name, n_readers, spread in (("1 reader", 1, 0), ("4 readers", 4, 0.15)):
        p = []
        for rng in generators(name, count):
            parts = [
                constant(
                    rng,
                    SimulatedObserver.with_threshold(THRESHOLD * rng.lognormal(0, spread), PC),
                    40,
                ).assign(reader=reader, modality=modality)
                for reader in range(n_readers)
                for modality in "AB"
            ]
            result = readerlab.psychometric(pd.concat(parts), sigmoid="weibull", at=PC)
            p.append(result.tables["comparisons"]["p"].item())
        show(
            f"Equal modalities found to differ, {name}", "5%", f"{np.mean(np.array(p) < 0.05):.1%}"
        )


if __name__ == "__main__":
    simulations = int(sys.argv[1]) if sys.argv[1:] else 1000
    show("Design", "95% interval covers", "Median high / low", "Lacks a limit", "Poor fit")
    print("|---|---|---|---|---|")
    thresholds(simulations)
    print("\n| What | Truth | Measured |\n|---|---|---|")
    for part in (convergence, observers, efficiency, comparisons):
        part(simulations)
