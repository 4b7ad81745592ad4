"""The rolling snapshots beside a database: which there are, and which to keep."""

import json
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from readerlab.conduct.store.trail import minute_of
from readerlab.core.mentions import mention_command

FOLDER = "snapshots"
LATEST, DAYS, MOST_BYTES = 6, 14, 500_000_000
_WHATEVER_THEIR_SIZE = 2


class SnapshotFile(NamedTuple):
    n_entries: int  # of the audit trail, which orders them even if the clock has been set back
    made_at: str
    trail_hash: str
    path: Path


def newest_first(folder: Path) -> list[SnapshotFile]:
    """A file that is no snapshot is left alone."""
    found = []
    for path in folder.glob("*.zip"):
        with (
            suppress(OSError, zipfile.BadZipFile, ValueError, KeyError, TypeError),
            zipfile.ZipFile(path) as archive,
        ):
            about = json.loads(archive.comment)
            found.append(SnapshotFile(about["n_entries"], about["made_at"], about["hash"], path))
    return sorted(found, reverse=True)


def thin_out(folder: Path) -> None:
    """The latest few stay, and the last of each recent day with reading, as far as room goes."""
    days, size = set[str](), 0
    for place, each in enumerate(newest_first(folder)):
        is_last_of_day = each.made_at[:10] not in days
        days.add(each.made_at[:10])
        if is_wanted := place < LATEST or (is_last_of_day and len(days) <= DAYS):
            size += each.path.stat().st_size
        if not is_wanted or (size > MOST_BYTES and place >= _WHATEVER_THEIR_SIZE):
            each.path.unlink()


def restoring_command(file: Path | str) -> str:
    return mention_command("study restore", file, example="NEW-FOLDER")


def advice(folder: Path) -> str:
    if not (found := newest_first(folder)):
        return f"To go on from a backup, use: {restoring_command('FILE')}."
    return (
        f"To go on from the snapshot of {minute_of(found[0].made_at)} UTC, use: "
        f"{restoring_command(found[0].path)}."
    )
