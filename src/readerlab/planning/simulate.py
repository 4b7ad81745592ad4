"""The `simulate` command: one study's ratings, as files that say that they are simulated."""

from pathlib import Path

import numpy as np
import pandas as pd

from readerlab.core.errors import OptionError
from readerlab.core.mentions import Mention, mention
from readerlab.core.result import Note, cautions_first
from readerlab.core.writing import new_file, write_file
from readerlab.planning.analysed.pilots import open_scenario
from readerlab.planning.methods import METHODS
from readerlab.planning.models.detection_model import DetectionModel
from readerlab.planning.models.sampling_plan import SamplingPlan
from readerlab.planning.options import MAX_SIMULATED_CELLS, SimulateOptions
from readerlab.planning.scenarios.notes import pilot_notes
from readerlab.planning.scenarios.scenario import Scenario
from readerlab.planning.scenarios.words import assumptions, design_name, size
from readerlab.ratings.options import ReadOptions
from readerlab.ratings.sheets.csv_text import csv_bytes
from readerlab.ratings.sources import Source

MAX_READINGS = 500_000


def write_simulated(
    path: Path, pilot: Source | None, reading: ReadOptions, options: SimulateOptions
) -> tuple[Note, ...]:
    paths = [new_file(path, ".csv")]
    scenario, _ = open_scenario(pilot, options, reading, METHODS["simulation"])
    outcome, needs = scenario.outcome, dict(scenario.outcome.analysed_with)
    if outcome.has_marks:
        paths.append(new_file(path.with_name(f"{path.stem}_lesions.csv")))
        needs = {"lesions": str(paths[-1])} | needs
    plan = _plan(options, scenario)
    origin, effect = scenario.origin, options.effect
    if effect is None:
        effect = origin.effect if origin else outcome.no_effect
    model, rng = scenario.model(effect), np.random.default_rng(options.seed)
    if isinstance(model, DetectionModel):
        tables = model.tables(rng, plan)
    else:
        tables = model.table(rng, plan), None
        needs |= {"scale": model.scale} if model.is_pairs else {}
    for each, table in zip(paths, tables, strict=False):
        assert table is not None
        write_file(each, csv_bytes(_labelled(table)))
    truth = (
        f"These are {scenario.n_readings(plan):,} simulated readings by "
        f"{size(scenario, plan).replace(' and ', ' of ', 1)}, in the {design_name(plan)}. The "
        f"truth, for B against A, is {outcome.effect_words(effect)}. {assumptions(scenario)}"
    )
    command = Mention(needs, "lesions" in needs, "analyze", [str(path)])
    about_pilot = cautions_first(pilot_notes(origin)) if origin else ()
    return Note("simulated", truth), *about_pilot, Note("next", f"Analyse them with: {command}")


def _plan(options: SimulateOptions, scenario: Scenario) -> SamplingPlan:
    readers = options.reader_counts or [5]
    cases = options.case_counts or [scenario.outcome.usual_cases]
    if len(options.designs) > 1 or len(readers) > 1 or len(cases) > 1:
        raise OptionError(
            f"One study has one {mention('design')}, one {mention('n_readers')} and one "
            f"{mention('n_cases')}."
        )
    plan = scenario.plan(options, options.designs[0], readers[0], cases[0])
    if problem := scenario.why_impossible(plan):
        raise OptionError(problem)
    if scenario.exceeds(plan, MAX_READINGS):
        raise OptionError(
            f"This study is too large: the limits are {MAX_READINGS:,} readings and "
            f"{MAX_SIMULATED_CELLS:,} readers × cases."
        )
    return plan


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    if "modality" in table:
        table = table.assign(modality=table["modality"].map(lambda m: {1: "A", 2: "B"}.get(m, m)))
    return table.round({"score": 5}).assign(simulated="yes")
