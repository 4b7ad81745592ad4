"""A study's folder: whether it can be written, and who is at work in it."""

import errno
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from readerlab.core.errors import StudyError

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
