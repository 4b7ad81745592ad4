"""Whether a database still holds all that it is known to have held, or is an older copy."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from readerlab.conduct.store import snapshots
from readerlab.conduct.store.folders import OWN_PREFIX
from readerlab.core.errors import OptionError, StoreError
from readerlab.core.writing import write_file

END_FILE = f"{OWN_PREFIX}trail-end.json"
_RESCUED = "-rescued-"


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
    return database.with_name(f"{database.name}{_RESCUED}{end.number}")


def _copies(database: Path) -> Iterator[tuple[int, Path]]:
    """Each with the length of its trail."""
    for path in database.parent.glob(f"{database.name}{_RESCUED}*"):
        if (number := path.name.rpartition(_RESCUED)[2]).isdecimal():
            yield int(number), path
    for each in snapshots.newest_first(database.with_name(snapshots.FOLDER)):
        yield each.n_entries, each.path


def setback(database: Path, present: End, lacking: End) -> SetbackError:
    """Names the fullest copy that there is, which may be the one in place."""
    number, fullest = max([*_copies(database), (present.number, database)], key=itemgetter(0))
    way = "Put the newer file back if you have it. Otherwise"
    if fullest != database and number >= lacking.number:
        way = f"{fullest.name} has them, so"
    return SetbackError(
        f"{database} lacks answers or steps that it once had, so an older or another copy has "
        f"taken its place. {way} stop any server, and go on with new links for all readers: "
        f"{snapshots.restoring_command(fullest)}. That also takes a backup."
    )
