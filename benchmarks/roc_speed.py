"""Time the default MRMC analysis beside MRMCaov and iMRMC: python benchmarks/roc_speed.py

Needs Rscript with those two packages, and about seven minutes. Ours runs from a DataFrame to the
whole result.
"""

import numpy as np
import pandas as pd
from timing import ours, peer

import readerlab
from readerlab.planning.roe_metz import simulate_roc


def study(n_cases: int, is_coarse: bool) -> pd.DataFrame:
    table = simulate_roc(np.random.default_rng(0), [0.8, 0.85], 20, n_cases // 2, n_cases // 2)
    return table.assign(score=table["score"].round().clip(-1, 3)) if is_coarse else table


def analysis(table: pd.DataFrame) -> pd.DataFrame:
    return readerlab.mrmc(table).tables["comparisons"]


if __name__ == "__main__":
    print("| Scores | Seconds | MRMCaov | iMRMC | Times faster | 10x the cases: time | Peak MB |")
    print("|---|---|---|---|---|---|---|")
    for scale, is_coarse in (("Continuous", False), ("5-point", True)):
        small, large = (ours(analysis, study(n, is_coarse)) for n in (2000, 20_000))
        theirs = [peer(name, study(2000, is_coarse)) for name in ("MRMCaov", "iMRMC")]
        for each in theirs:
            np.testing.assert_allclose(small.answer, each.answer, atol=1e-9)
        print(
            f"| {scale} | {small.seconds:.3f} | {theirs[0].seconds:.1f} s | "
            f"{theirs[1].seconds:.0f} s | "
            f"{min(each.seconds for each in theirs) / small.seconds:.0f} | "
            f"{large.seconds / small.seconds:.1f}x | {large.megabytes:.0f} |",
            flush=True,
        )
