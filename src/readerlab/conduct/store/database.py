"""One study's database: durable transactions, and its format version."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, NullPool, create_engine, inspect
from sqlalchemy.exc import DatabaseError

from readerlab.conduct.folders import is_writable
from readerlab.conduct.store import connections, snapshots
from readerlab.conduct.store.commits import SharedCommits
from readerlab.errors import StoreError

NAME = "study.sqlite"
MARKER = "reading-has-begun.txt"
FORMAT = 1
_PAGES_AT_A_TIME = 256  # a megabyte

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


def stamp(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")


def _wrapped(connection: sqlite3.Connection) -> Connection:
    """For statements only: SQLAlchemy is told of one transaction, which it is never to end."""
    db = create_engine("sqlite://", creator=lambda: connection, poolclass=NullPool).connect()
    db.begin()
    return db


class Store:
    def __init__(
        self, folder: Path, clock: Clock = system_clock, place: Path | None = None
    ) -> None:
        """With `place`, the database is a scratch one there, apart from the study's own."""
        self.folder, self.clock, self.path = folder, clock, (place or folder) / NAME
        self._marker = self.path.with_name(MARKER)
        self.snapshots = self.path.with_name(snapshots.FOLDER)
        if self._marker.exists() and not (self.path.exists() and self.path.stat().st_size):
            raise StoreError(
                f"{self.path}, which holds the answers, is gone. Put it back. "
                f"{snapshots.advice(self.snapshots)} If this is a copy that is to start afresh, "
                f"delete {MARKER} and any folder {snapshots.FOLDER}."
            )
        is_protected = self.path.exists() and not os.access(self.path, os.W_OK)
        self.is_read_only = is_protected or not is_writable(self.path.parent)
        with self._explained("opened"):
            connect = connections.to_copy_of if self.is_read_only else connections.to_file
            self._connection = connect(self.path)
            if place:
                connections.skip_syncing(self._connection)
        self._db, self._commits = _wrapped(self._connection), SharedCommits(self._connection)
        try:
            self._migrate()
        except StoreError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._commits.between_transactions():
            self._db.close()

    def now(self) -> str:
        return stamp(self.clock())

    def mark_as_begun(self) -> None:
        """So that a lost database is noticed. Failing at this must not fail an answer."""
        with suppress(OSError):
            self._marker.write_text(f"The answers are in {NAME}. Never delete that file.\n")

    def require_writable(self) -> None:
        if self.is_read_only:
            raise StoreError(
                f"{self.folder} is read-only, and this step would change it. Allow writing to "
                f"the folder and to {NAME}, or make a working copy with readerlab study backup "
                "and readerlab study restore."
            )

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (DatabaseError, sqlite3.Error, OSError) as error:
            cause = getattr(error, "orig", error)
            advice = "Check that its disk is connected, has room to spare and is open to you."
            code = getattr(cause, "sqlite_errorname", "")
            if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                advice = f"It is damaged. {snapshots.advice(self.snapshots)}"
            elif code.startswith("SQLITE_BUSY"):
                advice = "Close any other program that has it open, and try again."
            raise StoreError(f"{self.path} cannot be {verb}: {cause}. {advice}") from error

    @contextmanager
    def transaction(self, writes: bool = True, must_last: bool = True) -> Iterator[Connection]:
        """When this ends without an error, what was written is in the database's one file.

        What need not last can be made again, and so may be written to a read-only study's copy.
        """
        if writes and must_last:
            self.require_writable()
        verb = "written" if writes else "read"
        with self._explained(verb), self._commits.transaction(writes):
            yield self._db

    @contextmanager
    def private_copy(self, gives_way: bool = False) -> Iterator[Connection]:
        """The store at one moment, for long work, during which a transaction would hold up answers.

        Only the server can give way to answers as it copies: a write by another process makes
        SQLite start again.
        """
        copy = connections.to_temporary()
        with self._explained("read"), _wrapped(copy) as db:
            with self._commits.between_transactions():
                if gives_way:
                    self._connection.backup(
                        copy, pages=_PAGES_AT_A_TIME, progress=lambda *_: self._commits.give_way()
                    )
                else:
                    self._connection.backup(copy)
            yield db

    def _migrate(self) -> None:
        with self.transaction(writes=False) as db:
            found = 0
            if inspect(db).has_table("alembic_version"):
                found = int(db.exec_driver_sql("SELECT * FROM alembic_version").scalar_one())
        if found > FORMAT:
            raise StoreError(
                f"{self.path} has format {found}, and this readerlab knows formats up to {FORMAT}. "
                "Open it with a newer readerlab."
            )
        if found < FORMAT:
            from alembic import command, config

            before = self.path.with_name(f"study-format-{found}.sqlite")
            if found and not (self.is_read_only or before.exists()):
                with self.private_copy() as db:
                    save_as(db, before)
            settings = config.Config()
            settings.set_main_option("script_location", f"{__package__}:migrations")
            with self.transaction(must_last=False) as db:
                settings.attributes["connection"] = db
                command.upgrade(settings, "head")


def save_as(copy: Connection, path: Path) -> None:
    """Without the free pages, which may hold what was overwritten."""
    path.touch(0o600)
    copy.exec_driver_sql("VACUUM INTO ?", (str(path),))


def copy_file(source: Path, path: Path) -> None:
    """With whatever lies in a log beside it."""
    with _wrapped(connections.to_copy_of(source)) as db:
        save_as(db, path)


def is_sound(db: Connection) -> bool:
    return bool(db.exec_driver_sql("PRAGMA quick_check").scalar() == "ok")
