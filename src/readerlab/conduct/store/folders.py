"""A study's folder: whether it is one, whether it can be written, and who is at work in it."""

import errno
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from readerlab.core.errors import StudyError
from readerlab.core.mentions import mention_command
from readerlab.core.options import Place

PROTOCOL = "protocol.toml"
OWN_PREFIX = ".readerlab-"  # of files that concern this one folder, and belong in no backup


def is_writable(folder: Path) -> bool:
    """By trying, as Windows and network drives do not tell in advance."""
    probe = folder / f"{OWN_PREFIX}{secrets.token_hex(4)}"
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        return not (isinstance(error, PermissionError) or error.errno == errno.EROFS)
    return True


@contextmanager
def alone_in(folder: Path, step: str, refusal: str) -> Iterator[None]:
    """The system holds the lock, so it ends with its process, however that ends."""
    lock = FileLock(folder / f"{OWN_PREFIX}{step}.lock", blocking=False)
    try:
        held = lock.acquire()
    except Timeout as error:
        raise StudyError(refusal) from error
    with held:
        yield


def study_folder(given: Place) -> Path:
    folder = Path(given).expanduser()
    if not (folder / PROTOCOL).is_file():
        raise StudyError(
            f"{given} is not a study: it has no {PROTOCOL}. Make one with: "
            + mention_command("study new", "FOLDER", template="grading")
        )
    if (folder / "manifest.json").exists() and (folder / "answers.csv").exists():
        raise StudyError(f"{given} is an export. Give its ratings.csv, or the study's own folder.")
    return folder
