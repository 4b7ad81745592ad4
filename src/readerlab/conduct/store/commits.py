"""Threads take turns on one connection, and those that queue up share one commit.

A commit waits for the disk several times, so on a slow one, answers would otherwise pile up.

A transaction is left open for the next thread only if it has changed something, and so holds
SQLite's write lock. A write therefore never joins a read's plain BEGIN, where it would be refused
at once, with no wait, if another process were writing.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress

_PATIENCE_SECONDS = 0.1  # for those in the queue to join a commit


class SharedCommits:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._turn = connection, threading.Lock()
        self._queued: set[int] = set()
        self._commit_to_come: Future[None] | None = None
        self._changes_before = 0

    @contextmanager
    def transaction(self, writes: bool) -> Iterator[None]:
        """It ends only once all that it wrote or saw is committed, and fails if that fails."""
        commit = None
        try:
            with self._in_turn():
                commit = self._commit_to_come or self._begin(writes)
                with self._undone_on_error():
                    yield
        except Exception:
            if commit:
                self._wait_for(commit)
            raise
        self._wait_for(commit)

    @contextmanager
    def between_transactions(self) -> Iterator[None]:
        with self._turn:
            self._commit()
            yield

    def change_to(self, connection: sqlite3.Connection) -> None:
        """From `between_transactions`."""
        self._connection = connection

    def give_way(self) -> None:
        """From `between_transactions`, let others have a turn."""
        self._turn.release()
        time.sleep(0.001)
        self._turn.acquire()
        self._commit()

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        self._queued.add(thread := threading.get_ident())
        with self._turn:
            self._queued.discard(thread)
            try:
                yield
            finally:
                if not (self._queued and self._has_changes()):
                    self._commit()

    def _has_changes(self) -> bool:
        return bool(self._commit_to_come and self._connection.total_changes > self._changes_before)

    def _begin(self, writes: bool) -> Future[None]:
        self._connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        self._commit_to_come, self._changes_before = Future(), self._connection.total_changes
        return self._commit_to_come

    @contextmanager
    def _undone_on_error(self) -> Iterator[None]:
        self._connection.execute("SAVEPOINT own")
        try:
            yield
        except BaseException as error:
            try:
                self._connection.execute("ROLLBACK TO own")
            except sqlite3.Error as failure:  # SQLite has undone it all, as on a full disk
                self._fail(getattr(error, "orig", failure))
            raise

    def _commit(self) -> None:
        if commit := self._commit_to_come:
            try:
                self._connection.execute("COMMIT")
            except sqlite3.Error as error:
                self._fail(error)
            else:
                self._commit_to_come = None
                commit.set_result(None)

    def _fail(self, error: Exception) -> None:
        commit, self._commit_to_come = self._commit_to_come, None
        with suppress(sqlite3.Error):
            self._connection.rollback()
        if commit:
            commit.set_exception(error)

    def _wait_for(self, commit: Future[None]) -> None:
        if not wait([commit], _PATIENCE_SECONDS).done:
            with self._turn:
                if commit is self._commit_to_come:
                    self._commit()
        commit.result()
