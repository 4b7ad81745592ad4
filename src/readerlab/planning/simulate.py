"""The `simulate` command: one study's ratings, as files that say that they are simulated."""

from pathlib import Path

import numpy as np
import pandas as pd

from readerlab.core.errors import OptionError
from readerlab.core.phrases import typed
from readerlab.core.result import Note, cautions_first
from readerlab.core.writing import new_file, write_file
from readerlab.planning.models.detection_model import DetectionModel
from readerlab.planning.models.plan import Plan
from readerlab.planning.options import SimulateOptions
from readerlab.planning.power import wording
from readerlab.planning.power.sizing import MAX_SIMULATED_CELLS, n_readings, plan_of, why_impossible
from readerlab.planning.scenarios.pilots import open_scenario
from readerlab.planning.scenarios.scenario import DetectionScenario, Scenario
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sheets.csv_text import csv_bytes
from readerlab.ratings.sources import Source

MAX_READINGS = 500_000


def write_simulated(
    path: Path, pilot: Source | None, reading: ReadOptions, options: SimulateOptions
) -> tuple[Note, ...]:
    paths = [new_file(path, ".csv")]
    scenario, _ = open_scenario(pilot, options, reading, "simulation")
    if scenario.outcome == "froc":
        paths.append(new_file(path.with_name(f"{path.stem}_lesions.csv")))
    plan = _plan(options, scenario)
    effect = next(
        e for e in (options.effect, scenario.observed, scenario.no_effect) if e is not None
    )
    model, rng = scenario.model(effect), np.random.default_rng(options.seed)
    tables = (
        model.tables(rng, plan) if isinstance(model, DetectionModel) else [model.table(rng, plan)]
    )
    for each, table in zip(paths, tables, strict=False):
        assert table is not None
        write_file(each, csv_bytes(_labelled(table)))
    truth = (
        f"These are {n_readings(scenario, plan):,} simulated readings by "
        f"{wording.size(scenario, plan).replace(' and ', ' of ', 1)}, in the "
        f"{wording.design_name(plan)}. The truth, for B against A, is "
        f"{wording.effect_words(scenario, effect)}. {wording.assumptions(scenario)}"
    )
    extra = {
        "froc": f" --lesions {typed(str(paths[-1]))} --listed-reads",
        "sensitivity": " --metric sensitivity",
        "specificity": " --metric specificity",
        "dose": " --dose dose",
        "pairs": f" --scale {getattr(model, 'scale', '')}",
    }.get(scenario.outcome, "")
    advice = Note("next", f"Analyse them with: readerlab analyze {typed(str(path))}{extra}")
    about_pilot = [note for note in scenario.notes if scenario.origin]
    return Note("simulated", truth), *cautions_first(about_pilot), advice


def _plan(options: SimulateOptions, scenario: Scenario) -> Plan:
    readers = options.reader_counts or [5]
    cases = options.case_counts or [100 if isinstance(scenario, DetectionScenario) else 30]
    if options.design == "all" or len(readers) > 1 or len(cases) > 1:
        raise OptionError("One study has one --design, one --n-readers and one --n-cases.")
    plan = plan_of(options, scenario, options.design, readers[0], cases[0])
    if problem := why_impossible(scenario, plan):
        raise OptionError(problem)
    if n_readings(scenario, plan) > MAX_READINGS or plan.readers * plan.cases > MAX_SIMULATED_CELLS:
        raise OptionError(
            f"This study is too large: the limits are {MAX_READINGS:,} readings and "
            f"{MAX_SIMULATED_CELLS:,} readers × cases."
        )
    return plan


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    if "modality" in table:
        table = table.assign(modality=table["modality"].map(lambda m: {1: "A", 2: "B"}.get(m, m)))
    return table.round({"score": 5}).assign(simulated="yes")
