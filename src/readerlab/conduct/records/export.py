"""A study's whole record as files that other programs open."""

import hashlib
import json
from pathlib import Path
from typing import Any

import pandas as pd

from readerlab.conduct.folders import OWN_PREFIX
from readerlab.conduct.loading import Plan
from readerlab.conduct.records import codes, image_ratings, logs, trial_ratings
from readerlab.conduct.records.transcript import Reading, Transcript
from readerlab.conduct.store.database import FORMAT
from readerlab.conduct.trials.apparatus import Apparatus
from readerlab.conduct.trials.plan import TrialPlan
from readerlab.core.errors import StudyError
from readerlab.core.version import __version__
from readerlab.core.writing import write_file
from readerlab.ratings.sheets.csv_text import csv_bytes

MANIFEST = "manifest.json"
_UNFINISHED = f"{OWN_PREFIX}export.json"


def data_tables(
    folder: Path, plan: Plan, readings: list[Reading], with_observers: bool = True
) -> dict[str, pd.DataFrame]:
    if isinstance(plan, TrialPlan):
        models = Apparatus(folder, plan) if with_observers else None
        return {"ratings": trial_ratings.ratings_table(plan.protocol, readings, models)}
    tables = {"ratings": image_ratings.ratings_table(plan, readings)}
    if plan.protocol.marks:
        tables["marks"] = image_ratings.marks_table(plan, readings)
        tables["lesions"] = image_ratings.lesions_table(plan)
    return tables


def reading_options(plan: Plan) -> dict[str, Any]:
    if isinstance(plan, TrialPlan):
        return trial_ratings.reading_options(plan.protocol)
    return image_ratings.reading_options(plan)


def export(transcript: Transcript, target: Path, with_observers: bool) -> dict[str, pd.DataFrame]:
    """Returns the tables that were written. The readers' links are in none of the files."""
    earlier = _earlier_export(target)
    tables = data_tables(
        transcript.folder, transcript.plan, transcript.readings, with_observers
    ) | {
        "answers": logs.answers_table(transcript),
        "schedule": logs.schedule_table(transcript),
        "readers": logs.readers_table(transcript),
        "deviations": logs.deviations_table(transcript),
        "trail": pd.DataFrame(map(dict, transcript.trail)),
    }
    if key := codes.key_of(transcript):
        tables["codes"] = codes.key_table(key)
    files = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    files["protocol.toml"] = transcript.version.protocol_text.encode()
    for number, text in transcript.earlier_protocols.items():
        files[f"protocol-version-{number}.toml"] = text.encode()
    files["plan.json"] = transcript.plan.model_dump_json(indent=1).encode()
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = {
        "readerlab": __version__,
        "store_format": FORMAT,
        "last_trail_hash": transcript.last_hash,
        "trail_problems": transcript.tampering,
        "sha256": checksums,
    }
    if foreign := [name for name in files if (target / name).exists() and name not in earlier]:
        raise StudyError(
            f"{target / foreign[0]} exists, and is not as an export left it. Move it away, or "
            "choose another folder with --to."
        )
    # So that, if this is interrupted, the next export knows both the old files and the new as ours.
    write_file(target / _UNFINISHED, json.dumps([*earlier.items(), *checksums.items()]).encode())
    for name in earlier.keys() - files.keys():
        (target / name).unlink()
    for name, content in {**files, MANIFEST: json.dumps(manifest, indent=1).encode()}.items():
        write_file(target / name, content)
    (target / _UNFINISHED).unlink()
    return tables


def _earlier_export(target: Path) -> dict[str, str]:
    """The files there that nobody has edited, and that can therefore be replaced."""
    written: list[Any] = []
    try:
        if (target / MANIFEST).exists():
            written += json.loads((target / MANIFEST).read_bytes())["sha256"].items()
        if (target / _UNFINISHED).exists():
            written += json.loads((target / _UNFINISHED).read_bytes())
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise StudyError(f"{target / MANIFEST} is not an export's. Use another --to.") from error
    present = {path.name for path in target.glob("*")}
    return {
        name: checksum
        for name, checksum in written
        if name in present and hashlib.sha256((target / name).read_bytes()).hexdigest() == checksum
    }
