"""Time grading analyses beside R's ordinal, in one run: python benchmarks/grading_speed.py

Needs Rscript with the ordinal package. Our times are the best of three, from a DataFrame. Each job
runs in a fresh process, so that its peak memory is its own.
"""

import resource
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

import readerlab
from readerlab.analysis.grading.effects import compare, main_families
from readerlab.analysis.grading.models import fit_model
from readerlab.analysis.grading.run import prepare
from readerlab.options import GradingOptions, ReadOptions
from readerlab.planning.grading import simulate_grading
from readerlab.ratings.layouts import recognise_layout
from readerlab.ratings.reading import read_ratings

MODELS = {
    "fixed": ("clm", {"model": "fixed"}),
    "mixed": ("clmm", {"model": "mixed", "random": "case,reader"}),
    "default": (None, {}),
}


def study(n_cases: int) -> pd.DataFrame:
    """Ten readers and three conditions, so 30 ratings a case."""
    effects = {"modality": {"A": -0.5, "B": 0.0, "C": 0.5}}
    return simulate_grading(np.random.default_rng(0), effects, 10, n_cases)


def fit_only(table: pd.DataFrame, **options: str) -> pd.DataFrame:
    """What the peer does: estimates and standard errors."""
    layout = recognise_layout(read_ratings(table, ReadOptions()))
    model = fit_model(prepare(layout, GradingOptions(**options)))
    return compare(model, main_families(model.study))


def whole_analysis(table: pd.DataFrame, **options: str) -> pd.DataFrame:
    """With the likelihood-ratio tests, profile limits, checks and predictions."""
    return readerlab.vgr(table, **options).tables["comparisons"]


def measure(job: Callable[..., pd.DataFrame], n_cases: int, options: dict[str, str]) -> list[float]:
    """Seconds, peak megabytes, the first estimate and its standard error."""
    table = study(n_cases)
    answer = job(table, **options).loc[0, ["estimate", "se"]].tolist()
    seconds = min(timeit.repeat(lambda: job(table, **options), number=1, repeat=3))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return [seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit, *answer]


def peer(name: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        study(1000).to_csv(path := Path(folder) / "study.csv", index=False)
        command = ["Rscript", Path(__file__).with_name("peers.R"), name, path]
        return list(map(float, subprocess.check_output(command, text=True).split()))


def main() -> None:
    print("| Model | Job | Seconds | Peer | Times faster | 10x the ratings: time | Peak MB |")
    print("|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for model, (name, options) in MODELS.items():
            theirs = peer(name) if name else None
            for job in (fit_only, whole_analysis):
                small, large = (
                    fresh.submit(measure, job, n, options).result() for n in (1000, 10_000)
                )
                against = "– | –"
                if theirs:
                    np.testing.assert_allclose(small[2:], theirs[1:], atol=1e-3)
                    against = f"`{name}` {theirs[0]:.0f} s | {theirs[0] / small[0]:,.0f}"
                print(
                    f"| {model} | {job.__name__.replace('_', ' ')} | {small[0]:.2f} | {against} | "
                    f"{large[0] / small[0]:.1f}x | {large[1]:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
