"""Time simulated power: python benchmarks/power_speed.py [peers] [cores] [memory]

`peers` needs Rscript with MRMCaov, iMRMC and ordinal. `cores` needs two idle cores. Our time per
study includes simulating it; a peer's does not.
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from readerlab.numerics.workers import Workers
from readerlab.planning.models.detection_model import DetectionModel
from readerlab.planning.models.grading_model import GradingModel
from readerlab.planning.models.sampling_plan import SamplingPlan
from readerlab.planning.power.trials import Trial, TrialCounts

ROC = Trial(DetectionModel("auc", (0.8, 0.85)), SamplingPlan(5, 114, prevalence=45 / 114))
GRADING = Trial(GradingModel(1.0), SamplingPlan(5, 30))
STUDIES = {"ROC, 5 x 114": (ROC, 40_000), "Grading, 5 x 30 x 2": (GRADING, 1000)}
PEERS = [
    ("ROC, 5 x 114", "MRMCaov", 30),
    ("ROC, 5 x 114", "iMRMC", 30),
    ("Grading, 5 x 30 x 2", "clmm_same_model", 8),
    ("Grading, 5 x 30 x 2", "clmm_intercepts", 8),
]


def timed(trial: Trial, n: int, jobs: int) -> tuple[float, TrialCounts]:
    started = time.perf_counter()
    tally = TrialCounts.of(trial.run(Workers(jobs), n, 0), 0.95, None)
    return time.perf_counter() - started, tally


def peer_seconds(trial: Trial, name: str, n: int) -> float:
    """On the first studies of our own run. A peer of the same model must find our estimate."""
    seeds, tables = np.random.SeedSequence(0).spawn(n), []
    for index, seed in enumerate(seeds):
        study = np.random.default_rng(seed), trial.plan
        table = trial.model.tables(*study)[0] if trial is ROC else trial.model.table(*study)
        tables.append(table.assign(study=index))
    with tempfile.TemporaryDirectory() as folder:
        pd.concat(tables).to_csv(path := Path(folder) / "studies.csv", index=False)
        command = ["Rscript", Path(__file__).with_name("peer_loops.R"), name, path]
        seconds, estimate = map(float, subprocess.check_output(command, text=True).split()[-2:])
    if name != "clmm_intercepts":
        np.testing.assert_allclose(trial.results(seeds)[-1].estimate, estimate, atol=1e-3)
    return seconds


def peers() -> None:
    print(
        "| Study | Milliseconds | Peer | Its milliseconds | Times faster |\n|---|---|---|---|---|"
    )
    ours = {name: timed(trial, n // 4, 1)[0] / (n // 4) for name, (trial, n) in STUDIES.items()}
    for study, peer, n in PEERS:
        theirs = peer_seconds(STUDIES[study][0], peer, n)
        print(
            f"| {study} | {1000 * ours[study]:.3g} | {peer.replace('_', ' ')} | "
            f"{1000 * theirs:,.0f} | {theirs / ours[study]:.0f} |",
            flush=True,
        )


def cores() -> None:
    print("| Study | Simulations | One core, s | Two, s | Times faster |\n|---|---|---|---|---|")
    print(f"| Starting the workers | | | {timed(ROC, 100, 2)[0]:.1f} | |")
    for name, (trial, n) in STUDIES.items():
        (one, serial), (two, parallel) = (timed(trial, n, jobs) for jobs in (1, 2))
        assert serial == parallel
        print(f"| {name} | {n:,} | {one:.1f} | {two:.1f} | {one / two:.2f} |", flush=True)


def peak_megabytes(n: int, jobs: int) -> float:
    """What the main process, which collects the answers, allocates during the run."""
    tracemalloc.start()
    timed(ROC, n, jobs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def memory() -> None:
    print("| Processes | Peak MB allocated, 5,000 ROC studies | 50,000 |\n|---|---|---|")
    for jobs in (1, 2):
        timed(ROC, 100, jobs)
        few, many = (peak_megabytes(n, jobs) for n in (5000, 50_000))
        print(f"| {jobs} | {few:.2f} | {many:.2f} |", flush=True)


if __name__ == "__main__":
    parts = {"peers": peers, "cores": cores, "memory": memory}
    for part in sys.argv[1:] or parts:
        parts[part]()
        print()
