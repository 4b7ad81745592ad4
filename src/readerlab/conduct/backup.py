"""A study in one zip file, and back."""

import json
import shutil
import sqlite3
import tempfile
import zipfile
from pathlib import Path

from readerlab.conduct import versions
from readerlab.conduct.images import library
from readerlab.conduct.plan import ImagePlan
from readerlab.conduct.store import database, trail
from readerlab.conduct.store.database import Store
from readerlab.errors import StudyError
from readerlab.phrases import listed


def damage(store: Store, known_hash: str | None = None) -> list[str]:
    """Reads every image and every row."""
    with store.transaction(writes=False) as db:
        problems = list(trail.tampering(db, known_hash))
        if db.exec_driver_sql("PRAGMA quick_check").scalar() != "ok":
            problems.append(f"{database.NAME} is damaged. Restore a backup.")
        version = versions.latest(db) if versions.is_frozen(db) else None
    images = library.read_index(store.folder)
    if version and isinstance(version.plan, ImagePlan):
        images += version.plan.images
    distinct = {image.sha256: image for image in images}.values()
    if altered := [str(each) for each in distinct if not library.is_intact(store.folder, each)]:
        problems.append(f"The image file of {listed(altered, most=3)} is not as it was imported.")
    return problems


def back_up(store: Store, target: Path) -> None:
    if target.exists():
        raise StudyError(f"{target} exists. Choose another name with --to.")
    if target.resolve().is_relative_to(store.folder.resolve()):
        raise StudyError("A backup must lie outside the study's folder, best on another disk.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            copy, partial = Path(scratch, database.NAME), Path(scratch, "backup.zip")
            store.copy_to(copy)
            partial.touch(0o600)
            with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
                archive.comment = json.dumps({"made_at": store.now()}).encode()
                archive.write(copy, database.NAME)
                for path in sorted(store.folder.rglob("*")):
                    if path.is_file() and not path.name.startswith(database.NAME):
                        archive.write(path, path.relative_to(store.folder))
            partial.replace(target)
    except (OSError, sqlite3.Error) as error:
        raise StudyError(f"Cannot write {target}: {error}. Choose another place.") from error


def restore(source: Path, folder: Path) -> list[str]:
    """Returns whatever was already wrong with the study when it was backed up."""
    if folder.exists():
        raise StudyError(f"{folder} exists, and may hold newer answers. Name a new folder.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (
            zipfile.ZipFile(source) as archive,
            tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
        ):
            made_at = json.loads(archive.comment)["made_at"]
            if sum(each.file_size for each in archive.infolist()) > shutil.disk_usage(scratch).free:
                raise OSError("the disk has too little room")
            archive.extractall(unpacked := Path(scratch, "study"))
            (unpacked / database.NAME).chmod(0o600)
            unpacked.rename(folder)
    except OSError as error:
        raise StudyError(f"Cannot restore {source}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, ValueError, KeyError, TypeError) as error:
        raise StudyError(f"{source} is damaged, or is no backup of a study.") from error
    with Store(folder) as store:
        with store.transaction() as db:
            trail.record(db, store.now(), trail.ORGANISER, trail.Event.RESTORED, made_at=made_at)
        return damage(store)
