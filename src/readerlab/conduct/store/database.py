"""One study's database: durable transactions, and its format version."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, Engine, StaticPool, create_engine, inspect
from sqlalchemy.exc import DatabaseError

from readerlab.conduct.folders import is_writable
from readerlab.conduct.store import connections, snapshots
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


def _engine_on(connection: sqlite3.Connection) -> Engine:
    return create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool)


class Store:
    """Threads take turns on one connection, which is quicker than SQLite's own waiting."""

    def __init__(
        self, folder: Path, clock: Clock = system_clock, place: Path | None = None
    ) -> None:
        """With `place`, the database is kept there, apart from the study's own."""
        self.folder, self.clock, self.path = folder, clock, (place or folder) / NAME
        self._marker, self._turn = self.path.with_name(MARKER), threading.Lock()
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
        self._engine = _engine_on(self._connection)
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
        self._engine.dispose()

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
        with self._explained(verb), self._turn, self._engine.begin() as db:
            db.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield db

    @contextmanager
    def private_copy(self, gives_way: bool = False) -> Iterator[Connection]:
        """The store at one moment, for long work, during which a transaction would hold up answers.

        Only the server can give way to answers as it copies: a write by another process makes
        SQLite start again.
        """

        def give_way(*_: int) -> None:
            self._turn.release()
            time.sleep(0.001)
            self._turn.acquire()

        engine = _engine_on(copy := connections.to_temporary())
        with self._explained("read"), engine.connect() as db:
            try:
                with self._turn:
                    if gives_way:
                        self._connection.backup(copy, pages=_PAGES_AT_A_TIME, progress=give_way)
                    else:
                        self._connection.backup(copy)
                yield db
            finally:
                db.invalidate()  # which closes the copy, and so deletes it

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
    with closing(connections.to_copy_of(source)) as copy, _engine_on(copy).connect() as db:
        save_as(db, path)


def is_sound(db: Connection) -> bool:
    return bool(db.exec_driver_sql("PRAGMA quick_check").scalar() == "ok")
