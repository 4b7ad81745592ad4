"""Error rates of the default grading tests: python benchmarks/grading_error_rates.py

Seeds are spawned, so the tables do not depend on the number of cores. They take about 40 minutes
on two.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from readerlab.analysis.vgr.estimates import effects, ratios
from readerlab.analysis.vgr.estimates.contrasts import main_families, nested_families
from readerlab.analysis.vgr.estimates.selection import fit_model, select
from readerlab.analysis.vgr.inputs import prepare
from readerlab.analysis.vgr.models.fitted import FittedModel
from readerlab.analysis.vgr.models.reader_case import ReaderCaseModel
from readerlab.analysis.vgr.options import GradingOptions
from readerlab.core.errors import AnalysisError
from readerlab.numerics.allocation import Allocation
from readerlab.numerics.workers import Workers
from readerlab.planning.models.grading import Spread, simulate_grading, simulate_pairs
from readerlab.ratings.layouts.pairs import recognise_layout
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.reading import read_ratings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from graded import Graded, crossed, doses, two

SEED = 2010
TOGETHER = 25
DOSES = {dose: 1.5 * np.log(dose / 80) for dose in (40, 80, 160)}
VOLTAGES = {kvp: -(((kvp - 105) / 25) ** 2) for kvp in (70, 90, 110, 130)}


def first_effect(model: FittedModel) -> effects.Effect:
    return effects.effect_of(model, main_families(model.study)[0][0])


def first_comparison(model: FittedModel, effect: float) -> tuple[float, float]:
    found = first_effect(model)
    return found.p, found.estimate


def any_pair(model: FittedModel, effect: float) -> tuple[float, float]:
    found = effects.compare(model, main_families(model.study)[:1])
    return np.fmin.reduce([each.p_adjusted for each in found]), found[0].estimate


def last_overall_test(model: FittedModel, effect: float) -> tuple[float, float]:
    tests = model.overall_tests()
    return tests[0]["p"].iloc[-1] if tests else np.nan, np.nan


def covariate_slope(model: FittedModel, effect: float) -> tuple[float, float]:
    found = next(effects.slopes(model, {}))
    return found.p, found.estimate


def dose_interval(model: FittedModel, effect: float) -> tuple[float, float]:
    """A p-value of 0 if the interval misses the true reduction, else 1."""
    found = ratios.dose_reductions(model, main_families(model.study))[0]
    truth = 1 - np.exp(-effect / 1.5)
    return float(not (found.low > truth or found.high < truth)), found.estimate / truth


def optimum_interval(model: FittedModel, effect: float) -> tuple[float, float]:
    found = ratios.optima(model)[0]
    return float(not (found.low > 105 or found.high < 105)), found.estimate / 105


def thinned(rng: np.random.Generator, table: pd.DataFrame, pattern: str) -> pd.DataFrame:
    """What is left of a crossed study of two modalities when reads are lost or not dealt."""
    reader, case = table["reader"], table["case"]
    is_second = table["modality"] == table["modality"].max()
    kept = {
        "missing": rng.random(len(table)) > 0.2,
        "different patients": (case % 2 == 0) == is_second,
        "different readers": (reader % 2 == 0) == is_second,
        "own cases": Allocation(reader.max()).reads(reader.to_numpy() - 1, case.to_numpy()),
        "unequal loads": case <= reader * case.max() / reader.max(),
    }
    return table[kept[pattern]]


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
    layout, found = recognise_layout(ratings), []
    for options in (situation.options, replace(situation.options, model="fixed", cluster=None)):
        try:
            model = fit_model(prepare(layout, options))
            if options.formula is None and len(model.study.compared) > 1:
                model = select(model).model
            found += situation.test(model, effect)
        except AnalysisError:  # every score was the same
            return [np.nan] * 4
    return found


def share_rejected(p: np.ndarray) -> str:
    return "–" if np.isnan(p).all() else f"{100 * np.mean(p < 0.05):.1f}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def new_readers(workers: Workers, n_studies: int, rows: Sequence[int] | None) -> None:
    size = "Readers x cases", "RM", "CM"
    print_heading("Situation", *size, "Default", "Paper", "Power", "Estimate", "No answer")

    def run(index: int, effect: float, n: int, purpose: int) -> np.ndarray:
        task = partial(one_study, SITUATIONS[index], effect)
        return np.array(list(workers.run(task, n, [SEED, index, purpose]))).T

    for index in rows or range(len(SITUATIONS)):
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
        print_row(*cells)


def panel(n_readers: int, n_cases: int, reader: float = 0.6, case: float = 0.7, **rest) -> Graded:
    return Graded(two(), ("modality",), n_readers, n_cases, reader, case, **rest)


DESIGNS = [
    ("Crossed", panel(2, 12)),
    ("Crossed", panel(2, 30, 0, 0)),
    ("Crossed", panel(2, 100)),
    ("Crossed", panel(3, 15, 0.3)),
    ("Crossed", panel(3, 40, 1.0)),
    ("Crossed", panel(5, 10)),
    ("Crossed", panel(5, 50, 0.3)),
    ("Crossed", panel(4, 22, 1.2, 2.2)),
    ("Image pairs", panel(2, 30, layout="pairs")),
    ("Image pairs", panel(5, 15, layout="pairs")),
    ("20% of reads missing", panel(2, 40, layout="missing")),
    ("20% of reads missing", panel(5, 20, layout="missing")),
    ("Unequal loads", panel(3, 45, layout="unequal loads")),
    ("Three cases from each patient", panel(2, 60, layout="patients")),
    ("Three cases from each patient", panel(3, 24, layout="patients")),
    ("Different patients per condition", panel(3, 30, layout="different patients")),
    ("Each reader has own cases", panel(3, 45, layout="own cases")),
    ("Nine in ten scores at the top", panel(3, 40, 0.3, cuts=(-6, -3))),
]


def of_each(measure: Callable, truth: Graded, options: dict, seeds: Sequence) -> list:
    models = truth.models(np.random.default_rng(seeds[0]), len(seeds), **options)
    return [measure(model) for model in models if model]


def simulated(
    workers: Workers, n: int, seed: list[int], measure: Callable, truth: Graded, **options
) -> np.ndarray:
    task = partial(of_each, measure, truth, options)
    return np.array(list(workers.run_together(task, TOGETHER, n, [SEED, *seed]))).T


def own_p(model: FittedModel) -> float:
    return first_effect(model.for_these_readers()).p


def own_vgc_p(truth: Graded, seeds: Sequence) -> list[float]:
    return [own["p"] for _, own in truth.vgc_rows(np.random.default_rng(seeds[0]), len(seeds))]


def misses(model: FittedModel) -> tuple[bool, bool]:
    """Whether non-inferiority was shown, and whether the interval lies below the margin."""
    found = first_effect(model)
    return found.p_non_inferiority < 0.025, found.high < np.log(0.5)


def these_readers(workers: Workers, n_studies: int, rows: Sequence[int] | None) -> None:
    tails = [f"{who}: {how}" for who in ("New readers", "These") for how in ("shown", "below")]
    print_heading("Design", "Readers x cases", "RM", "CM", "These, `vgr`", "These, `vgc`", *tails)
    for index in rows or range(len(DESIGNS)):
        (name, each), run = DESIGNS[index], partial(simulated, workers, n_studies // 2)
        own, at_margin = replace(each, these_readers=True), replace(each, cells=two(np.log(0.5)))
        p, vgc = simulated(workers, n_studies, [100, index], own_p, own), np.full(1, np.nan)
        if each.layout != "pairs":
            task = partial(own_vgc_p, own)
            vgc = np.array(list(workers.run_together(task, 100, n_studies, [SEED, 101, index])))
        general = run([102, index], misses, at_margin, margin=0.5)
        at_margin = replace(at_margin, these_readers=True)
        fixed = run([103, index], misses, at_margin, margin=0.5, fixed="readers")
        print_row(
            name,
            f"{each.n_readers} x {each.n_cases}",
            each.reader_response,
            each.case_response,
            *(f"**{share_rejected(found)}**" for found in (p, vgc)),
            *(f"{100 * tail.mean():.1f}" for tail in (*general, *fixed)),
        )


FACTORS = ("recon", "kernel")
NO_CORNER = {cell: value for cell, value in doses(0).items() if cell != ("IR", 160)}
THREE = {(*cell, kvp): value for cell, value in crossed().items() for kvp in (80, 120)}
FACTORIALS = [
    ("2 x 2", Graded(crossed(), FACTORS, 2, 30)),
    ("2 x 2", Graded(crossed(), FACTORS, 5, 15)),
    ("2 x 2, an interaction of 2", Graded(crossed(-1, 0, 2), FACTORS, 4, 20)),
    ("2 x 2, image pairs", Graded(crossed(), FACTORS, 3, 20, layout="pairs")),
    ("2 x 2, nine in ten at the top", Graded(crossed(), FACTORS, 4, 20, cuts=(-6, -3))),
    ("2 x 3, a cell never shown", Graded(NO_CORNER, ("recon", "mAs"), 3, 20)),
    ("2 x 2 x 2", Graded(THREE, (*FACTORS, "kVp"), 3, 12)),
    ("Dose reduction", Graded(doses(), ("recon", "mAs"), 4, 16)),
    ("Dose reduction, slopes 2 and 1", Graded(doses(1, (2, 1)), ("recon", "mAs"), 4, 16)),
    ("2 x 2, an interaction of 0.8", Graded(crossed(0.5, 1, 0.8), FACTORS, 4, 20)),
    ("2 x 2, best cell near the top", Graded(crossed(2, 2), FACTORS, 4, 15, cuts=(-6, -4, -2))),
]


def factorial_errors(truth: Graded, crossed: ReaderCaseModel) -> list[bool]:
    """The last term's test; and whether the first factor's intervals miss: the average, that within
    one level of the rest, and whichever of the two the conclusion states."""
    selection = select(crossed)
    model, cells, first = selection.model, list(truth.cells.values()), crossed.study.factors[0]
    main = main_families(model.study)[:1]
    within = [f for f in nested_families(crossed.study, {}) if f[0].factor is first]
    half = (len(cells) + 1) // 2
    gains = np.array(cells[half:]) - cells[: len(cells) - half]
    if model.study.specification.dose:  # in the middle of the doses, and from the highest
        slopes = (np.array(cells[2::3]) - cells[::3]) / np.log(4)
        true = -np.expm1(-gains[1] / slopes.mean()), -np.expm1(-gains[2] / slopes[1])
        asked = (model, main), (crossed, within[2:])
        found = [ratios.dose_reductions(*each)[0] for each in asked]
    else:
        true = gains.mean(), gains[0]
        found = [effects.effect_of(m, f[0][0]) for m, f in ((model, main), (crossed, within))]
    missed = [one.low > t or one.high < t for one, t in zip(found, true, strict=True)]
    is_split = bool(model.study.conditions.partners(first))
    return [selection.tests[0]["p"].iloc[-1] < 0.05, *missed, missed[is_split]]


def factors(workers: Workers, n_studies: int, rows: Sequence[int] | None) -> None:
    errors = "interaction", "average", "within", "stated"
    tests = [f"{who}: {error}" for who in ("New readers", "These") for error in errors]
    print_heading("Conditions", "Readers x cases", *tests)
    for index in rows or range(len(FACTORIALS)):
        (name, each), rates = FACTORIALS[index], []
        for purpose, fixed in enumerate((None, "readers"), 104):
            truth = replace(each, these_readers=bool(fixed))
            options = {"fixed": fixed, "dose": "mAs" if name.startswith("Dose") else None}
            measure, seed = partial(factorial_errors, truth), [purpose, index]
            rates += list(simulated(workers, n_studies // 4, seed, measure, truth, **options))
        size = f"{each.n_readers} x {each.n_cases}"
        print_row(name, size, *(f"{100 * rate.mean():.1f}" for rate in rates))


TABLES = {"new-readers": new_readers, "these-readers": these_readers, "factors": factors}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--rows", type=int, nargs="+")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    for table in arguments.tables:
        TABLES[table](Workers(arguments.jobs), arguments.studies, arguments.rows)
        print()
