"""How often each limit of `mrmc` misses the truth: python benchmarks/roc_tails.py

The constants of the score limits were chosen on other seeds, variances and sizes, and on no
study with missing reads, clusters, an algorithm or a hybrid design.
"""

import argparse
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
from scipy import special

from readerlab.analysis.detection.averages import Averages
from readerlab.analysis.detection.inputs import open_study
from readerlab.analysis.mrmc.options import MrmcOptions
from readerlab.analysis.mrmc.variance.selection import chosen_method
from readerlab.numerics.allocation import Allocation
from readerlab.numerics.workers import Workers
from readerlab.planning.models.roe_metz import RoeMetz, dealt
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.reading import read_ratings

SEED = 1998
FIGURES = [(0.7, 0.75), (0.85, 0.85), (0.92, 0.97), (0.93, 0.98), (0.99, 0.99)]
USUAL = RoeMetz(0.04, 0.02, 0.35, 0.25, 0.15, 0.25)
ALIKE = RoeMetz(0.01, 0.003, 0.65, 0.1, 0.15, 0.1)
UNLIKE = RoeMetz(0.06, 0.06, 0.25, 0.15, 0.25, 0.35)
PARTIAL_FPF = 0.2
OPTIONS = {
    "AUC": {},
    "Sensitivity": {"metric": "sensitivity", "threshold": 0},
    "Partial AUC": {"metric": "pauc", "specificity": 1 - PARTIAL_FPF},
    "Sensitivity at specificity 0.8": {"metric": "sensitivity", "specificity": 1 - PARTIAL_FPF},
}


@dataclass(frozen=True)
class Setting:
    measure: str
    readers: int
    cases: int  # of each class
    design: str = "crossed"
    variances: RoeMetz = USUAL

    @property
    def title(self) -> str:
        kind = {ALIKE: ", readers alike", UNLIKE: ", readers unlike"}.get(self.variances, "")
        return f"{self.measure} | {self.design}{kind} | {self.readers} | {self.cases}"

    @property
    def per_patient(self) -> int:
        return 4 if "patient's" in self.design else 1


SETTINGS = [
    *(
        Setting(measure, *rest)
        for measure in ("AUC", "Sensitivity")
        for rest in [
            (2, 40),
            (3, 25),
            (3, 80, "crossed", UNLIKE),
            (6, 50),
            (7, 35, "crossed", ALIKE),
            (12, 60),
            (4, 40, "split-plot"),
            (5, 50, "doctor-patient"),
            (5, 40, "hybrid"),
            (4, 30, "unpaired cases"),
            (5, 30, "15% missing"),
            (5, 40, "an algorithm"),
            (5, 24, "a patient's 4 cases"),
        ]
    ),
    Setting("Partial AUC", 5, 40),
    Setting("Sensitivity at specificity 0.8", 5, 40),
]


@lru_cache(maxsize=2)
def frame(setting: Setting):
    """The readings to be scored, and a study that has their labels."""
    rng, design = np.random.default_rng(SEED), setting.design
    shape = 2, setting.readers, 2 * setting.cases
    is_made = rng.random(shape) >= 0.15 * (design == "15% missing")
    if design == "an algorithm":  # reader 1, and only under the second modality
        is_made[0, 0] = is_made[1, 1:] = False
    known = design if design in {"split-plot", "doctor-patient", "hybrid"} else "crossed"
    pairing = "unpaired" if design == "unpaired cases" else "paired"
    allocation = Allocation.of(known, setting.readers)
    reads = dealt(shape, setting.cases, allocation, pairing, is_made.ravel())
    table = reads.table(
        truth=reads.truth,
        score=rng.normal(size=len(reads.case)),
        patient=reads.case // setting.per_patient,
    )
    options = MrmcOptions(cluster="patient", **OPTIONS[setting.measure])
    if setting.per_patient == 1:
        table, options = table.drop(columns="patient"), replace(options, cluster=None)
    return reads, open_study(read_ratings(table, ReadOptions()), options)


def figure(measure: str, separation, sd: float):
    """The true value, where the classes' means are `separation` apart."""
    if measure == "Partial AUC":
        fpf = (np.arange(2000) + 0.5) / 2000 * PARTIAL_FPF
        tpf = special.ndtr(np.asarray(separation)[..., None] / sd + special.ndtri(fpf))
        return PARTIAL_FPF * tpf.mean(axis=-1)
    if measure.startswith("Sensitivity at"):
        return special.ndtr(separation / sd + special.ndtri(PARTIAL_FPF))
    return special.ndtr(separation / sd / np.sqrt(1 + (measure == "AUC")))


def one_study(setting: Setting, figures: tuple[float, float], seed: np.random.SeedSequence):
    """Each limit less the truth: for two figures, their difference, and that for these readers;
    by default, and then the first three with symmetric limits."""
    rng, (reads, study), v = np.random.default_rng(seed), frame(setting), setting.variances
    is_area = setting.measure != "Sensitivity"
    means = np.sqrt((1 + is_area) * v.total) * special.ndtri(figures)
    shape = 2, setting.readers, 2
    of_readers = rng.normal(0, v.reader**0.5, shape[1:]) + rng.normal(
        0, v.modality_reader**0.5, shape
    )
    of_readers[..., 0] *= is_area
    sds = np.full(2, np.sqrt(v.total))
    if setting.design == "an algorithm":
        of_readers[1], sds[1] = 0, 1
        means[1] /= np.sqrt(v.total)
    noise = v.of_cases(rng, reads)
    if setting.per_patient > 1:
        patients = reads._replace(case=reads.case // setting.per_patient)
        noise = np.sqrt(0.6) * noise + np.sqrt(0.4) * v.of_cases(rng, patients)
    shift = of_readers[reads.modality, reads.reader, reads.truth]
    scores = means[reads.modality] * reads.truth + shift + noise

    truth = np.array([figure(setting.measure, means[m], sds[m]) for m in (0, 1)])
    own = figure(setting.measure, means[:, None] + of_readers[..., 1] - of_readers[..., 0], 1)
    own = [own[m, study.reader[study.modality == m]].mean() for m in (0, 1)]
    averages = Averages(replace(study, readings=replace(study.readings, score=scores)))
    found = []
    for is_symmetric in (False, True):
        method = chosen_method(averages, replace(study.options, symmetric=is_symmetric))
        asked = [
            (method, {0: 1}, truth[0]),
            (method, {1: 1}, truth[1]),
            (method, {0: 1, 1: -1}, truth[0] - truth[1]),
            (method.for_these_readers(), {0: 1, 1: -1}, own[0] - own[1]),
        ]
        for each, contrast, true in asked[: 4 - is_symmetric]:
            limits = each.estimate(contrast).limits(0.95)
            found.append(np.minimum(limits, study.metric.largest) - true)
    return found


def row(index: int, setting: Setting, n_studies: int) -> str:
    tails, growth, these_readers = [], "", np.nan
    for place, figures in enumerate(FIGURES):
        task = partial(one_study, setting, figures)
        found = np.array(list(Workers().run(task, n_studies, [SEED, index, place])))
        tails.append(100 * np.array([found[..., 0] > 0, found[..., 1] < 0]).mean(axis=1).T)
        if figures == (0.85, 0.85):
            widths = np.nanmean(found[..., 1] - found[..., 0], axis=0)
            growth = ", ".join(f"{widths[k] / widths[k + 4] - 1:+.0%}" for k in (0, 2))
            these_readers = tails[-1][3].sum()
    worst = np.max(tails, axis=0)
    pairs = [worst[:2].max(axis=0), worst[2], worst[3]]
    cells = [f"{low:.1f}, {high:.1f}" for low, high in pairs]
    symmetric = f"{worst[4:6].max():.1f}, {worst[6].max():.1f}"
    return " | ".join(["", setting.title, *cells, f"{these_readers:.1f}", growth, symmetric, ""])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=3000)
    print(
        "| Measure | Design | Readers | Cases a class | One figure | Difference | These readers "
        "| False positives | Growth | Symmetric |\n" + "|---" * 10 + "|"
    )
    for number, each in enumerate(SETTINGS):
        print(row(number, each, parser.parse_args().studies).strip(), flush=True)
