"""A study's readings as a source for an analysis, with its planned options and its own account."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from readerlab.analysis.choose import option_names, run_analysis
from readerlab.conduct.records import account
from readerlab.conduct.records.export import data_tables, reading_options
from readerlab.conduct.records.snapshot import Snapshot, note_unblinding, take
from readerlab.conduct.store.database import Store
from readerlab.errors import StudyError
from readerlab.options import flag
from readerlab.phrases import listed
from readerlab.ratings.csv_text import csv_bytes
from readerlab.ratings.sheet import Sheet, from_frame
from readerlab.result import Note, Result, cautions_first

_BOOKKEEPING = {
    "unused_columns",
    "reads",
    "direction",
}  # notes on a file's layout, which here is our own


def analyse_study(store: Store, analysis: str | None, given: Mapping[str, Any]) -> Result:
    """`given` holds only the options that the user set, which override the protocol's."""
    snapshot = take(store)
    if not snapshot.readings:
        raise StudyError(
            f"{store.folder} has no readings to analyse yet. To see a report from simulated "
            "readers, run: readerlab study rehearse"
        )
    plan, name = snapshot.plan, store.folder.resolve().name
    analysis = analysis or plan.command
    planned = plan.protocol.analysis.options
    implied = reading_options(plan) | planned
    options = {key: value for key, value in implied.items() if key in option_names(analysis)}
    # mrmc would average model observers with the humans, unless one is named as standing alone.
    tables = data_tables(snapshot, analysis != "mrmc" or "standalone" in options | dict(given))
    tables["ratings"] = _for_standalone(tables["ratings"], snapshot, options | dict(given))
    if options.get("listed_reads"):
        options["lesions"] = _sheet(tables["lesions"], f"{name} (lesions)")
    result = run_analysis(analysis, _sheet(tables["ratings"], name), options | dict(given))
    note_unblinding(store, snapshot, analysis)
    departures = [flag(key) for key, value in given.items() if options.get(key) != value]
    departures += [f"the command {analysis}"] * (analysis != plan.command)
    return _with_account(result, snapshot, departures)


def _for_standalone(
    ratings: pd.DataFrame, snapshot: Snapshot, options: Mapping[str, Any]
) -> pd.DataFrame:
    if "standalone" not in options:
        return ratings
    wanted = {
        name.casefold() for name in (*snapshot.plan.protocol.readers, str(options["standalone"]))
    }
    return ratings[ratings["reader"].str.casefold().isin(wanted)]


def _sheet(table: pd.DataFrame, name: str) -> Sheet:
    """Its checksum and row numbers are those of the exported file."""
    numbered = table.set_axis(range(2, len(table) + 2))
    checksum = hashlib.sha256(csv_bytes(table)).hexdigest()
    return replace(from_frame(numbered, f"study {name}"), checksum=checksum)


def _with_account(result: Result, snapshot: Snapshot, departures: list[str]) -> Result:
    notes = [*account.notes(snapshot), *(n for n in result.notes if n.code not in _BOOKKEEPING)]
    if departures:
        message = f"This is not the protocol's planned analysis: it has {listed(departures)}."
        notes.append(Note("unplanned", message, caution=True))
    return replace(
        result,
        title=f"{snapshot.plan.protocol.title}: {result.title[0].lower()}{result.title[1:]}",
        notes=cautions_first(notes),
        methods=f"{account.methods(snapshot)} {result.methods}",
        settings={**result.settings, "trail_hash": snapshot.last_hash},
    )
