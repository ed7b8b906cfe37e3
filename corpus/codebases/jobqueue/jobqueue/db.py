"""The SQLite connection. Threads share it under a lock, and processes share the file."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from jobqueue.schema import MIGRATIONS

BUSY_TIMEOUT = 30


class Database:
    def __init__(self, path: str = ":memory:") -> None:
        self._connection = sqlite3.connect(path, BUSY_TIMEOUT, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        self._lock = threading.RLock()
        self.query("PRAGMA journal_mode = WAL")
        self.query("PRAGMA foreign_keys = ON")
        with self.transaction():
            applied = self.first("PRAGMA user_version")[0]
            for version, statements in enumerate(MIGRATIONS[applied:], start=applied + 1):
                for statement in statements:
                    self.execute(statement)
                self.execute(f"PRAGMA user_version = {version}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock until the block ends. A nested block that fails undoes only its own writes."""
        with self._lock:
            if self._connection.in_transaction:
                begin, commit, undo = "SAVEPOINT part", "RELEASE part", ["ROLLBACK TO part", "RELEASE part"]
            else:
                begin, commit, undo = "BEGIN IMMEDIATE", "COMMIT", ["ROLLBACK"]
            self.execute(begin)
            try:
                yield
                self.execute(commit)
            except BaseException:
                for statement in undo:
                    self.execute(statement)
                raise

    def execute(self, sql: str, *params: object) -> int:
        """Run a statement and return the number of rows it changed."""
        with self._lock:
            return self._connection.execute(sql, params).rowcount

    def query(self, sql: str, *params: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(sql, params).fetchall()

    def first(self, sql: str, *params: object) -> sqlite3.Row | None:
        return next(iter(self.query(sql, *params)), None)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
