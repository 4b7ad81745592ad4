"""Convergence of staircases, and coverage of intervals, on simulated observers.

    python benchmarks/psychometric_coverage.py [SIMULATIONS] [PART ...]

Every study goes through `readerlab.psychometric`, and has a seed of its own.
"""

import sys
import zlib
from functools import partial

import numpy as np
import pandas as pd

import readerlab
from readerlab.imaging.observers import model_observer
from readerlab.imaging.stimuli import Stimuli, Stimulus
from readerlab.numerics.staircase import Staircase, constant_levels
from readerlab.planning.models.psychometric import (
    ProportionalObserver,
    SimulatedObserver,
    simulate_constant_stimuli,
    simulate_ratings,
    simulate_staircase,
)

PC, THRESHOLD = 0.794, 10.0


def generators(name, count):
    return np.random.default_rng(zlib.crc32(name.encode())).spawn(count)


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
        print(
            f"{down}-down: target {rule.target:.3f}, reached "
            f"{who.proportion(np.array(means)).mean():.3f}"
        )


DESIGNS = {
    "constant, 6 x 20": (partial(constant, who=observer(), trials=20), {}),
    "constant, 6 x 50": (partial(constant, who=observer(), trials=50), {}),
    "constant, 6 x 30, 4AFC": (
        partial(constant, who=observer(alternatives=4), trials=30),
        {"alternatives": 4},
    ),
    "3-down, 80 trials, 15%": (partial(staircases, who=observer(), trials=80, step=0.15), {}),
    "3-down, 200 trials, 10%": (partial(staircases, who=observer(), trials=200), {}),
    "2-down, 150 trials, 15%": (
        partial(staircases, who=observer(), trials=150, down=2, step=0.15),
        {},
    ),
    "3-down, 3 x 60 trials, 15%": (
        partial(staircases, who=observer(), count=3, trials=60, step=0.15),
        {},
    ),
    "weighted, 150 trials, 8%": (
        partial(staircases, who=observer(), trials=150, down=1, up_weight=3, step=0.08),
        {},
    ),
    "3-down, 120 trials, 40% to 10%": (
        partial(staircases, who=observer(), trials=120, step=0.4, shrink_at=(2, 4)),
        {},
    ),
    "3-down, 150 trials, 15%, d' observer, default curve": (
        partial(staircases, who=ProportionalObserver(0.11602), trials=150, step=0.15),
        {"sigmoid": "logistic"},
    ),
}
LAPSES = {
    "constant, 6 x 50, 3% lapses, fitted": (
        partial(constant, who=observer(lapse=0.03), trials=50),
        {"lapse": "fit"},
    ),
    "constant, 6 x 50, 3% lapses, ignored": (
        partial(constant, who=observer(lapse=0.03), trials=50),
        {},
    ),
}


def thresholds(count, designs=DESIGNS):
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
        print(
            f"{name}: covers {covered:.1%}, lacks a limit {unbounded:.1%}, poor fit {misfit:.1%}, "
            f"median high/low {np.nanmedian(np.array(found)[:, 3]):.2f}"
        )


def ratings(count):
    levels, truth = [3, 6, 12, 24], ProportionalObserver(0.12).threshold(PC)
    for name, criterion in {"ratings, 4 x (40 + 40)": None, "yes/no, 4 x (40 + 40)": 0.8}.items():
        rows = []
        for rng in generators(name, count):
            table = simulate_ratings(rng, 0.12, levels, 40)
            if criterion:
                table["score"] = (table["score"] > criterion).astype(int)
            result = readerlab.psychometric(table, at=PC)
            row = result.tables["thresholds"].iloc[0]
            rows.append(
                (
                    covers(row, truth),
                    row["estimate"] / truth,
                    result.tables["fits"]["p"].item() < 0.05,
                )
            )
        covered, ratio, misfit = np.mean(rows, axis=0)
        print(f"{name}: covers {covered:.1%}, estimate/truth {ratio:.3f}, poor fit {misfit:.1%}")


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
        print(
            f"efficiency 0.4 by {formula}: median {own['estimate'].median():.3f}, covers "
            f"{own['covers'].mean():.1%}"
        )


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
        print(f"ideal observer, {noise} noise: d_A {measured:.3f}, by theory 1.5")


def comparisons(count):
    for name, n_readers, spread in (("1 reader", 1, 0), ("4 readers", 4, 0.15)):
        p = []
        for rng in generators(name, count // 2):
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
        print(f"{name}, no true difference: p < 0.05 in {np.mean(np.array(p) < 0.05):.1%}")


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (convergence, thresholds, ratings, efficiency, observers, comparisons)
    }
    parts["lapses"] = lambda count: thresholds(count // 2, LAPSES)
    for wanted in sys.argv[2:] or parts:
        parts[wanted](int(sys.argv[1]) if sys.argv[1:] else 1000)
