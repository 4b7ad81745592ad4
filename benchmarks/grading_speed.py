"""Time grading analyses beside R's ordinal, in one run: python benchmarks/grading_speed.py

Needs Rscript with the ordinal package. Ours runs from a DataFrame.
"""

from functools import partial

import numpy as np
import pandas as pd
from timing import ours, peer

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


if __name__ == "__main__":
    print("| Model | Job | Seconds | Peer | Times faster | 10x the ratings: time | Peak MB |")
    print("|---|---|---|---|---|---|---|")
    for model, (name, options) in MODELS.items():
        theirs = peer(name, study(1000)) if name else None
        for job in (fit_only, whole_analysis):
            small, large = (ours(partial(job, **options), study(n)) for n in (1000, 10_000))
            against = "– | –"
            if theirs:
                np.testing.assert_allclose(small.answer, theirs.answer, atol=1e-3)
                against = f"`{name}` {theirs.seconds:.0f} s | {theirs.seconds / small.seconds:,.0f}"
            print(
                f"| {model} | {job.__name__.replace('_', ' ')} | {small.seconds:.2f} | {against} | "
                f"{large.seconds / small.seconds:.1f}x | {large.megabytes:.0f} |",
                flush=True,
            )
