"""A study's readings as a source for an analysis, with its planned options and its own account."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from readerlab.analysis.choose import option_names, require_taking_marks, run_analysis
from readerlab.analysis.detection.metrics import METRICS
from readerlab.analysis.detection.options import MetricOptions
from readerlab.conduct.plans.plan import StudyPlan
from readerlab.conduct.protocol.common import PlannedAnalysis
from readerlab.conduct.records import account
from readerlab.conduct.records.codes import coded, key_of
from readerlab.conduct.records.transcript import Reading, Transcript, note_look, take
from readerlab.conduct.store.database import Store
from readerlab.core.errors import StudyError
from readerlab.core.mentions import mention, mention_command
from readerlab.core.phrases import listed
from readerlab.core.result import Note, Result, cautions_first
from readerlab.ratings.sheets.csv_text import csv_bytes
from readerlab.ratings.sheets.sheet import Sheet, from_frame

# Notes on a file's layout, which here is our own.
_BOOKKEEPING = {"unused_columns", "reads", "direction"}
_OF_A_PILOT = {"reference", "direction", "scale", "recode", "lesions", "listed_reads", "metric"}
_OF_A_PILOT |= {"threshold", "sensitivity", "specificity", "formula", "dose", "positive", "cluster"}
_CODED = Note(
    "coded",
    "Labels that could identify a patient were replaced by codes. The key is codes.csv, from "
    f"{mention_command('study export')}; keep it private.",
)
# The note itself would quote a line of the list.
_MISSPELT = Note(
    "encoding", f"A list may be misspelt; {mention_command('study check')} shows where.", True
)


def analyse_study(store: Store, analysis: str | None, given: Mapping[str, Any]) -> Result:
    """`given` holds only the options that the user set, which override the protocol's."""
    labelled, transcript = _with_readings(store)
    plan, planned = transcript.plan, transcript.plan.protocol.analysis.options
    analysis = analysis or plan.command
    result = run_analysis(analysis, *_as_report_source(labelled, transcript, analysis, given))
    is_coded, transcript = transcript is not labelled, note_look(store, transcript, analysis)
    notes = [*account.notes(transcript), *(n for n in result.notes if n.code not in _BOOKKEEPING)]
    if is_coded:
        notes = [*(_MISSPELT if each.code == _MISSPELT.code else each for each in notes), _CODED]
    departures = [mention(key) for key, value in given.items() if planned.get(key) != value]
    if analysis != plan.command:
        departures.append(f"the command {analysis}")
    if departures:
        message = f"This is not the protocol's planned analysis: it has {listed(departures)}."
        notes.append(Note("unplanned", message, caution=True))
    return result.changed(
        mapping=None,
        title=f"{plan.protocol.title}: {result.title[0].lower()}{result.title[1:]}",
        notes=cautions_first(notes),
        methods=f"{account.methods(transcript)} {result.methods}",
        settings={**result.settings, "trail_hash": transcript.last_hash},
    )


def _with_readings(store: Store) -> tuple[Transcript, Transcript]:
    """With the organiser's labels, and as a report may tell it."""
    if not (transcript := take(store)).readings:
        raise StudyError(
            f"{store.folder} has no readings to analyse yet. To see a report from simulated "
            f"readers, run: {mention_command('study rehearse')}"
        )
    return transcript, coded(transcript, key_of(transcript))


def _as_report_source(
    labelled: Transcript, told: Transcript, analysis: str, given: Mapping[str, Any]
) -> tuple[Sheet, dict[str, Any]]:
    """With codes too, its checksums are those of the exported files."""
    sheet, options = as_source(told.folder, told.plan, told.readings, analysis, given)
    if told is not labelled:
        exported, own = as_source(told.folder, labelled.plan, labelled.readings, analysis, given)
        sheet = replace(sheet, checksum=exported.checksum)
        if options.get("listed_reads"):
            options["lesions"] = replace(options["lesions"], checksum=own["lesions"].checksum)
    return sheet, options


def as_pilot(store: Store, given: Mapping[str, Any]) -> tuple[Sheet, dict[str, Any]]:
    """The protocol fills in the options that were left out."""
    labelled, transcript = _with_readings(store)
    asked = {key: given[key] for key in ("metric", "dose") if given.get(key)}
    sheet, own = _as_report_source(labelled, transcript, transcript.plan.command, asked)
    note_look(store, transcript, "as a pilot")
    about_reading = {
        key: value for key, value in own.items() if key in _OF_A_PILOT and not given.get(key)
    }
    return sheet, {**given, **about_reading}


def as_source(
    folder: Path, plan: StudyPlan, readings: list[Reading], analysis: str, given: Mapping[str, Any]
) -> tuple[Sheet, dict[str, Any]]:
    plan, name = _asking(plan, given), folder.resolve().name
    implied = plan.reading_options() | plan.protocol.analysis.options
    if implied.get("listed_reads"):
        require_taking_marks(analysis)
    options = {key: implied[key] for key in implied.keys() & option_names(analysis)} | dict(given)
    tables = plan.tables(folder, readings)
    ratings = plan.for_analysis(tables["ratings"], analysis, options)
    if options.get("listed_reads"):
        options["lesions"] = _sheet(tables["lesions"], f"{name} (lesions)")
    return _sheet(ratings, name), options


def _asking(plan: StudyPlan, given: Mapping[str, Any]) -> StudyPlan:
    """The options decide which answers are the scores. Another metric brings its own settings."""
    planned = plan.protocol.analysis.model_dump()
    if given.get("metric", planned.get("metric")) != planned.get("metric"):
        own = {name for each in METRICS.values() if not each.marking for name in each.takes}
        planned = {key: value for key, value in planned.items() if key not in own}
        if "marks" in MetricOptions.needs(given):
            planned["question"] = None
    analysis = PlannedAnalysis(**planned | dict(given))
    return plan.model_copy(
        update={"protocol": plan.protocol.model_copy(update={"analysis": analysis})}
    )


def _sheet(table: pd.DataFrame, name: str) -> Sheet:
    """Its checksum and row numbers are those of the exported file."""
    numbered = table.set_axis(range(2, len(table) + 2))
    checksum = hashlib.sha256(csv_bytes(table)).hexdigest()
    return replace(from_frame(numbered, f"study {name}"), checksum=checksum)
