"""Whether a database still holds all that it is known to have held, or is an older copy."""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from readerlab.conduct.folders import OWN_PREFIX
from readerlab.conduct.store import snapshots
from readerlab.errors import OptionError, StoreError
from readerlab.phrases import typed
from readerlab.writing import write_file

END_FILE = f"{OWN_PREFIX}trail-end.json"


class SetbackError(StoreError):
    pass


class End(NamedTuple):
    """Of the audit trail. Its hash covers all that came before."""

    number: int = 0
    hash: str = ""


def end_of(connection: sqlite3.Connection) -> tuple[End, str]:
    """With the last entry's actor. These run for every request, and so go straight to SQLite."""
    rows = connection.execute("SELECT id, hash, actor FROM trail ORDER BY id DESC LIMIT 1")
    number, last, actor = rows.fetchone() or (0, "", "")
    return End(number, last), actor


def holds(connection: sqlite3.Connection, end: End) -> bool:
    found = connection.execute("SELECT hash FROM trail WHERE id = ?", (end.number,)).fetchone()
    return not end.number or found == (end.hash,)


def recorded(database: Path) -> End:
    """A copy of a study may come without the record."""
    with suppress(OSError, ValueError, TypeError):
        number, last = json.loads(database.with_name(END_FILE).read_bytes())
        return End(int(number), str(last))
    return End()


def record(database: Path, end: End) -> None:
    """The step is committed by now, so failing at this must not fail it."""
    with suppress(OptionError):
        write_file(database.with_name(END_FILE), json.dumps(end).encode())


def rescue_file(database: Path, end: End) -> Path:
    return database.with_name(f"{database.name}-rescued-{end.number}")


def setback(database: Path, lacking: End) -> SetbackError:
    """Names the best copy that there is to go on from."""
    folder = database.with_name(snapshots.FOLDER)
    rescued, files = rescue_file(database, lacking), snapshots.newest_first(folder)
    with_all = [rescued] if rescued.exists() else []
    with_all += [each.path for each in files if each.n_entries >= lacking.number]
    way = "Put the newer file back if you have it, or else"
    if with_all:
        way, source = f"{with_all[0].name} has them, so", with_all[0]
    else:
        source = files[0].path if files else database
    return SetbackError(
        f"{database} lacks answers or steps that it once had, so an older or another copy has "
        f"taken its place. {way} stop any server and go on with: readerlab study restore "
        f"{typed(str(source))} NEW-FOLDER. That also takes a backup, or this {database.name} as "
        "it is, and gives every reader a new link."
    )
