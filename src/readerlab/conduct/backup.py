"""A study in one zip file, and back."""

import json
import os
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DatabaseError

from readerlab.conduct import enrolment, folders, versions
from readerlab.conduct.images import library
from readerlab.conduct.loading import PLAN_FILES
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.protocol import toml_file
from readerlab.conduct.store import database, snapshots, trail
from readerlab.conduct.store.database import Store
from readerlab.errors import StoreError, StudyError
from readerlab.phrases import listed
from readerlab.writing import write_file

_SMALL_FILES = (*PLAN_FILES, database.MARKER)
_UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, sqlite3.Error, DatabaseError),
    *(ValueError, KeyError, TypeError),
)
_DATABASE_START = b"SQLite format 3\0"


def damage(store: Store, known_hash: str | None = None) -> list[str]:
    """Reads every image and every row."""
    files = snapshots.newest_first(store.snapshots)
    with store.private_copy() as db:
        problems = [*trail.tampering(db, known_hash), *snapshots.setback(db, files)]
        if not database.is_sound(db):
            problems.append(f"{database.NAME} is damaged. {snapshots.advice(store.snapshots)}")
        version = versions.latest(db) if versions.is_frozen(db) else None
    images = library.read_index(store.folder)
    if version and isinstance(version.plan, ImagePlan):
        images += version.plan.images
    distinct = {image.sha256: image for image in images}.values()
    if altered := [str(each) for each in distinct if not library.is_intact(store.folder, each)]:
        problems.append(
            f"The image file of {listed(altered, most=3)} is not as it was imported. Take it from "
            "a backup, or import it again."
        )
    return problems


def _files_of(folder: Path) -> Iterator[Path]:
    """Relative to the folder. The database must be copied through SQLite, and is not among them."""
    for path in sorted(folder.rglob("*")):
        top = (name := path.relative_to(folder)).parts[0]
        is_apart = top == snapshots.FOLDER or top.startswith(database.NAME)
        if path.is_file() and not is_apart and folders.OWN_PREFIX not in str(name):
            yield name


def back_up(store: Store, target: Path) -> None:
    if target.exists():
        raise StudyError(f"{target} exists. Choose another name with --to.")
    if target.resolve().is_relative_to(store.folder.resolve()):
        raise StudyError("A backup must lie outside the study's folder, best on another disk.")
    with store.private_copy() as db:
        _write(store, db, _files_of(store.folder), target, is_snapshot=False)


def write_snapshot(store: Store, copy: Connection, target: Path) -> None:
    """A backup without the images, which never change and which `restore` finds in the study."""
    names = [Path(name) for name in _SMALL_FILES if (store.folder / name).exists()]
    _write(store, copy, names, target, is_snapshot=True)


def _write(
    store: Store, copy: Connection, names: Iterable[Path], target: Path, is_snapshot: bool
) -> None:
    enrolment.renew_links(copy)  # so that not even unzipping it by hand brings a link back
    n_entries, last_hash = trail.end(copy)
    about = {"made_at": store.now(), "n_entries": n_entries, "hash": last_hash}
    about["is_snapshot"] = is_snapshot
    compression = zipfile.ZIP_DEFLATED if is_snapshot else zipfile.ZIP_STORED
    try:
        with folders.workspace(target.parent) as place:
            database.save_as(copy, place / database.NAME)
            (partial := place / "backup.zip").touch(0o600)
            with partial.open("wb") as stream:
                with zipfile.ZipFile(stream, "w", compression, strict_timestamps=False) as archive:
                    archive.comment = json.dumps(about).encode()
                    archive.write(place / database.NAME, database.NAME)
                    for name in names:
                        archive.write(store.folder / name, name)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
    except (OSError, DatabaseError) as error:
        cause = getattr(error, "orig", error)
        raise StudyError(f"Cannot write {target}: {cause}. Choose another place.") from error


def restore(source: Path, folder: Path) -> tuple[str, list[str]]:
    """From a backup, a snapshot or a database. Returns when that was made, and what is wrong."""
    refusal = f"{folder} exists, and may hold newer answers. Name a new folder."
    try:
        with folders.new_study_folder(folder, refusal) as place:
            made_at = _unpack(source, place)
            (place / database.NAME).chmod(0o600)
            with Store(place) as store:
                made_at = _take_up(store, made_at)
                problems = damage(store)
    except OSError as error:
        raise StudyError(f"Cannot restore {source}: {error.strerror or error}.") from error
    except _UNREADABLE as error:
        raise StudyError(f"{source} is damaged, or is no backup of a study.") from error
    except StoreError as error:  # it names a workspace that is gone
        raise StudyError(str(error).replace(str(place / database.NAME), str(source))) from error
    return made_at, problems


def _unpack(source: Path, place: Path) -> str | None:
    with source.open("rb") as stream:
        is_database = stream.read(len(_DATABASE_START)) == _DATABASE_START
    if is_database:
        database.copy_file(source, place / database.NAME)
        _add_files(source.resolve().parent, place, but=())
        return None
    with zipfile.ZipFile(source) as archive:
        about = dict(json.loads(archive.comment))
        if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(place).free:
            raise OSError("the disk has too little room")
        archive.extractall(place)
    if about.get("is_snapshot"):
        _add_files(source.resolve().parent.parent, place, but=_SMALL_FILES)
    return str(about["made_at"])


def _add_files(origin: Path, place: Path, but: Iterable[str]) -> None:
    """The images and the like, if the source still lies in its study."""
    if (origin / toml_file.NAME).exists() or (origin / library.INDEX).exists():
        for name in set(_files_of(origin)) - set(map(Path, but)):
            (place / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(origin / name, place / name)


def _take_up(store: Store, made_at: str | None) -> str:
    """Any link may have been revoked since, and nothing here could tell, so all are replaced."""
    with store.transaction() as db:
        made_at = made_at or trail.last_time(db)
        enrolment.renew_links(db)
        trail.record(db, store.now(), trail.ORGANISER, trail.Event.RESTORED, made_at=made_at)
        if not (protocol := store.folder / toml_file.NAME).exists():
            if (version := versions.latest(db)) is None:
                raise ValueError("no plan")
            write_file(protocol, version.protocol_text.encode())
        if versions.is_frozen(db):
            store.mark_as_begun()
    return made_at
