"""Error rates of the default grading test: python benchmarks/grading_error_rates.py

Each study has its own spawned seed, so the table does not depend on the number of cores. It takes
about half an hour on two. A study with no p-value is counted in the last column.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from readerlab.analysis.grading import effects, ratios
from readerlab.analysis.grading.models import FittedModel, PaperModel, ReaderCaseModel
from readerlab.analysis.grading.run import prepare
from readerlab.errors import AnalysisError
from readerlab.numerics.workers import Workers
from readerlab.options import GradingOptions, ReadOptions
from readerlab.planning.models.grading import Spread, simulate_grading, simulate_pairs, thinned
from readerlab.ratings.layouts.pairs import recognise_layout
from readerlab.ratings.reading import read_ratings

SEED = 2010
DOSES = {dose: 1.5 * np.log(dose / 80) for dose in (40, 80, 160)}
VOLTAGES = {kvp: -(((kvp - 105) / 25) ** 2) for kvp in (70, 90, 110, 130)}


def first_comparison(model: FittedModel, effect: float) -> tuple[float, float]:
    row = effects.effect_row(model, effects.main_families(model.study)[0][0].contrast)
    return row["p"], row["estimate"]


def any_pair(model: FittedModel, effect: float) -> tuple[float, float]:
    table = effects.compare(model, effects.main_families(model.study)[:1])
    return table["p_adjusted"].min(), table["estimate"][0]


def last_overall_test(model: FittedModel, effect: float) -> tuple[float, float]:
    is_default = isinstance(model, ReaderCaseModel)
    return effects.overall_tests(model)["p"].iloc[-1] if is_default else np.nan, np.nan


def covariate_slope(model: FittedModel, effect: float) -> tuple[float, float]:
    row = effects.slopes(model).iloc[0]
    return row["p"], row["estimate"]


def dose_interval(model: FittedModel, effect: float) -> tuple[float, float]:
    """A p-value of 0 if the interval misses the true reduction, else 1."""
    row = ratios.dose_reductions(model, effects.main_families(model.study))[0].iloc[0]
    truth = 1 - np.exp(-effect / 1.5)
    return float(not (row["low"] > truth or row["high"] < truth)), row["estimate"] / truth


def optimum_interval(model: FittedModel, effect: float) -> tuple[float, float]:
    row = ratios.optima(model)[0].iloc[0]
    return float(not (row["low"] > 105 or row["high"] < 105)), row["estimate"] / 105


@dataclass(frozen=True)
class Situation:
    name: str
    n_readers: int = 5
    n_cases: int = 30
    spread: Spread = field(default_factory=Spread)
    layout: str = "crossed"
    levels: str = "AB"
    others: dict[str, dict[float, float]] = field(default_factory=dict)
    options: GradingOptions = field(default_factory=GradingOptions)
    test: Callable[[FittedModel, float], tuple[float, float]] = first_comparison
    cuts: tuple[float, ...] = (-3, -1, 1, 3)
    null_effect: float = 0.0
    has_power: bool = True

    def simulate(self, rng: np.random.Generator, effect: float) -> pd.DataFrame:
        modality = {level: effect * (place - 0.5) for place, level in enumerate(self.levels)}
        simulate = simulate_pairs if self.layout == "pairs" else simulate_grading
        factors = {"modality": modality, **self.others} if self.levels else self.others
        table = simulate(
            rng, factors, self.n_readers, self.n_cases, spread=self.spread, cuts=self.cuts
        )
        if self.layout in {"pairs", "crossed"}:
            return table
        if self.layout == "patients":
            case = 3 * table["case"] + table["view"]
            return table.assign(patient=table["case"], case=case).drop(columns="view")
        if self.layout == "covariate":
            return table.assign(x=(table["modality"] == "B") * 1.0).drop(columns="modality")
        return thinned(rng, table, self.layout)


def balanced(n_readers: int, n_cases: int, reader: float, case: float, **rest: bool) -> Situation:
    spread = Spread(reader_condition=reader, case_condition=case)
    return Situation("Two conditions", n_readers, n_cases, spread, **{"has_power": False, **rest})


SITUATIONS = [
    balanced(5, 30, 0, 0, has_power=True),
    balanced(5, 30, 0.3, 0),
    balanced(5, 30, 0, 0.7),
    balanced(5, 30, 0.3, 0.7, has_power=True),
    balanced(5, 30, 0.6, 0.7, has_power=True),
    balanced(3, 30, 0, 0),
    balanced(3, 30, 0.3, 0.7, has_power=True),
    balanced(3, 30, 0.6, 0.7),
    balanced(4, 30, 0.3, 0.7),
    balanced(6, 30, 0.3, 0.7),
    balanced(6, 30, 0.6, 0.7),
    balanced(5, 100, 0.3, 0.7),
    balanced(4, 22, 1.2, 2.2, has_power=True),
    Situation("Beside a second factor", 5, 20, others={"kVp": {80: -0.7, 120: 0.7}}),
    Situation(
        "Their interaction",
        5,
        20,
        others={"kVp": {80: -0.7, 120: 0.7}},
        null_effect=1,
        has_power=False,
        options=GradingOptions(formula="modality * C(kVp)"),
        test=last_overall_test,
    ),
    Situation("Four conditions, any pair", 5, 20, levels="ABCD", test=any_pair, has_power=False),
    Situation(
        "Four conditions, overall F", 5, 20, levels="ABCD", test=last_overall_test, has_power=False
    ),
    Situation(
        "A covariate", layout="covariate", options=GradingOptions(formula="x"), test=covariate_slope
    ),
    Situation("Image pairs", layout="pairs"),
    Situation("20% of reads missing", layout="missing"),
    Situation("Unequal loads", 5, 50, layout="unequal loads"),
    Situation("Different patients per condition", 5, 60, layout="different patients"),
    Situation("Different readers per condition", 8, layout="different readers"),
    Situation("Each reader has own cases", 5, 100, layout="own cases"),
    Situation("Readers' own cut-points", spread=Spread(reader_scale=0.3)),
    Situation(
        "Some readers' own estimates infinite", 5, 8, Spread(reader_condition=3), has_power=False
    ),
    Situation(
        "Dose reduction",
        5,
        16,
        others={"mAs": DOSES},
        null_effect=1,
        has_power=False,
        options=GradingOptions(dose="mAs"),
        test=dose_interval,
    ),
    Situation(
        "Optimum",
        5,
        20,
        levels="",
        others={"kVp": VOLTAGES},
        has_power=False,
        options=GradingOptions(formula="kVp^2"),
        test=optimum_interval,
    ),
    Situation("Nine in ten scores at the top", 4, 15, cuts=(-6, -3), has_power=False),
    Situation(
        "Three cases from each of the patients",
        5,
        20,
        layout="patients",
        others={"view": dict.fromkeys(range(3), 0.0)},
        options=GradingOptions(cluster="patient"),
    ),
]


def one_study(situation: Situation, effect: float, seed: np.random.SeedSequence) -> list[float]:
    """The default's p-value and estimate, then those of the paper's model."""
    table = situation.simulate(np.random.default_rng(seed), effect)
    ratings = read_ratings(
        table, ReadOptions(scale="-2..2" if situation.layout == "pairs" else None)
    )
    try:
        model = ReaderCaseModel(prepare(recognise_layout(ratings), situation.options))
    except AnalysisError:  # every score was the same
        return [np.nan] * 4
    return [*situation.test(model, effect), *situation.test(PaperModel(model.paper), effect)]


def share_rejected(p: np.ndarray) -> str:
    return "–" if np.isnan(p).all() else f"{100 * np.mean(p < 0.05):.1f}"


def main(n_studies: int, rows: Sequence[int]) -> None:
    print(
        "| Situation | Readers x cases | RM | CM | Default | Paper | Power | Estimate | No answer |"
    )
    print("|---|---|---|---|---|---|---|---|---|")

    def run(index: int, effect: float, n: int, purpose: int) -> np.ndarray:
        task = partial(one_study, SITUATIONS[index], effect)
        return np.array(list(Workers().run(task, n, [SEED, index, purpose]))).T

    for index in rows:
        each = SITUATIONS[index]
        p, estimates, paper_p, _ = run(index, each.null_effect, n_studies, 0)
        power, mean = "–", "–"
        if each.test in {dose_interval, optimum_interval}:
            mean = f"{np.nanmedian(estimates):.2f}"
        if each.has_power:
            is_headline = each.spread == Spread() and each.name == "Two conditions"
            found, estimates, *_ = run(index, 1.0, n_studies // (1 if is_headline else 4), 1)
            power, mean = share_rejected(found), f"{np.nanmean(estimates):.2f}"
        cells = [
            each.name,
            f"{each.n_readers} x {each.n_cases}",
            each.spread.reader_condition,
            each.spread.case_condition,
            f"**{share_rejected(p)}**",
            share_rejected(paper_p),
            power,
            mean,
            np.isnan(p).sum(),
        ]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--rows", type=int, nargs="+", default=range(len(SITUATIONS)))
    arguments = parser.parse_args()
    main(arguments.studies, arguments.rows)
