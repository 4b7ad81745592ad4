"""False-positive rates of the MRMC methods: python benchmarks/roc_error_rates.py

Roe-Metz studies with no true difference, each from its own spawned seed. It takes about a quarter
of an hour on two cores.
"""

import argparse
from functools import partial
from itertools import product

import numpy as np

from readerlab.analysis.detection.averages import Averages
from readerlab.analysis.detection.inputs import open_study
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.analysis.mrmc.variance.selection import METHODS, chosen_method
from readerlab.numerics.allocation import Allocation
from readerlab.numerics.workers import Workers
from readerlab.planning.models.roe_metz import RoeMetz, simulate_roc
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.reading import read_ratings

SEED = 2006
# Roe and Metz's high reader variances, which grow with the AUC.
READER_VARIANCE = {0.7: 0.011, 0.85: 0.03, 0.96: 0.056}
SETTINGS = list(
    product(("crossed", "split-plot", "doctor-patient", "15% missing"), (3, 5, 10), READER_VARIANCE)
)
DIFFERENCE = {1: 1.0, 0: -1.0}
OTHER_METHODS = ("bootstrap", "ordinal")


def one_study(
    design: str, n_readers: int, auc: float, n_slow: int, seed: np.random.SeedSequence
) -> list[float]:
    """P-values: the default, one-shot alone, Obuchowski-Rockette-Hillis, and the slower methods."""
    with_others = seed.spawn_key[-1] < n_slow
    n_groups = {"split-plot": 2, "doctor-patient": n_readers}.get(design, 1)
    per_class = {"split-plot": 80, "doctor-patient": 30 * n_readers}.get(design, 50)
    variances = RoeMetz(reader=READER_VARIANCE[auc], modality_reader=READER_VARIANCE[auc])
    table = simulate_roc(
        np.random.default_rng(seed),
        [auc, auc],
        n_readers,
        per_class,
        per_class,
        variances=variances,
        allocation=Allocation(n_groups),
        missing=0.15 * (design == "15% missing"),
    )
    averages = Averages(open_study(read_ratings(table, ReadOptions()), MrmcOptions()))

    def p_by(name: str) -> float:
        options = MrmcOptions(method=name, resamples=200)
        return METHODS.get(name, chosen_method)(averages, options).estimate(DIFFERENCE).p

    others = [p_by(name) if with_others else np.inf for name in OTHER_METHODS]
    return [*map(p_by, ("auto", "one-shot", "or")), *others]


def main(n_studies: int, n_slow: int) -> None:
    print(
        "| Design | Readers | AUC | Default | One-shot | OR, DBM | Bootstrap | Ordinal | No "
        "answer |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    for index, setting in enumerate(SETTINGS):
        task = partial(one_study, *setting, n_slow if setting[2] == 0.85 else 0)
        p = np.array(list(Workers().run(task, n_studies, [SEED, index]))).T
        rates = [
            f"{100 * np.mean(row[~np.isinf(row)] < 0.05):.1f}" if not np.isinf(row).all() else "–"
            for row in p
        ]
        cells = [*setting, f"**{rates[0]}**", *rates[1:], np.isnan(p[0]).sum()]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--slow", type=int, default=400, help="studies for the slower methods")
    arguments = parser.parse_args()
    main(arguments.studies, arguments.slow)
