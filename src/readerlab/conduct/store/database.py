"""One study's database: durable transactions, and its format version."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, StaticPool, create_engine, inspect
from sqlalchemy.exc import DatabaseError

from readerlab.errors import StoreError

NAME = "study.sqlite"
MARKER = "reading-has-begun.txt"
FORMAT = 1
_WAIT_SECONDS = 20  # for another process's transaction

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


def stamp(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")


class Store:
    """Threads take turns on one connection, which is quicker than SQLite's own waiting."""

    def __init__(
        self, folder: Path, clock: Clock = system_clock, place: Path | None = None
    ) -> None:
        """With `place`, the database is kept there, apart from the study's own."""
        self.folder, self.clock, self.path = folder, clock, (place or folder) / NAME
        self._marker = self.path.with_name(MARKER)
        if self._marker.exists() and not self.path.exists():
            raise StoreError(
                f"{self.path}, which holds the answers, is gone. Put it back, or use: readerlab "
                f"study restore. If this is a copy that is to start afresh, delete {MARKER}."
            )
        self._turn = threading.Lock()
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=StaticPool)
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

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            self.path.touch(0o600)  # it holds the readers' links
        connection = sqlite3.connect(
            self.path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        # fullfsync makes macOS flush the drive's own cache, as other systems do.
        for setting in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {setting}")
        return connection

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[Connection]:
        """When this ends without an error, what was written is on the disk."""
        try:
            with self._turn, self._engine.begin() as db:
                db.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield db
        except (DatabaseError, OSError) as error:
            raise StoreError(
                f"{self.path} cannot be {'written' if writes else 'read'}: "
                f"{getattr(error, 'orig', error)}. It must be on a local disk with room to spare. "
                "If it is damaged, restore a backup."
            ) from error

    def copy_to(self, path: Path) -> None:
        """A consistent copy, even while readers answer."""
        path.touch(0o600)
        with closing(self._connect()) as source, closing(sqlite3.connect(path)) as target:
            source.backup(target)

    def _migrate(self) -> None:
        with self.transaction(writes=False) as db:
            found = 0
            if inspect(db).has_table("alembic_version"):
                found = int(db.exec_driver_sql("SELECT * FROM alembic_version").scalar_one())
        if found > FORMAT:
            raise StoreError(
                f"{self.path} has format {found}, and this readerlab knows formats up to {FORMAT}. "
                "Install a newer readerlab."
            )
        if found < FORMAT:
            from alembic import command, config

            if found:
                self.copy_to(self.path.with_name(f"study-format-{found}.sqlite"))
            settings = config.Config()
            settings.set_main_option("script_location", f"{__package__}:migrations")
            with self.transaction() as db:
                settings.attributes["connection"] = db
                command.upgrade(settings, "head")
