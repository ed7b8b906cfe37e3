"""One SQLite connection, shared between threads, with nestable transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from payments.schema import MIGRATIONS


class Database:
    def __init__(self, path: str = ":memory:") -> None:
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        self._connection.execute("PRAGMA foreign_keys = ON")
        self._lock = threading.RLock()
        self._migrate()

    def _migrate(self) -> None:
        applied = self.scalar("PRAGMA user_version")
        for version, script in enumerate(MIGRATIONS[applied:], start=applied + 1):
            self._connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {version}; COMMIT;")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit on success and roll back on any exception. An inner block joins the outer one."""
        with self._lock:
            nested = self._connection.in_transaction
            self._connection.execute("SAVEPOINT nested" if nested else "BEGIN IMMEDIATE")
            try:
                yield
            except BaseException:
                self._connection.execute("ROLLBACK TO nested" if nested else "ROLLBACK")
                if nested:
                    self._connection.execute("RELEASE nested")
                raise
            self._connection.execute("RELEASE nested" if nested else "COMMIT")

    def execute(self, sql: str, *params: object) -> int:
        """Run a write and return the number of rows it changed."""
        with self._lock:
            return self._connection.execute(sql, params).rowcount

    def insert(self, table: str, **values: object) -> int:
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        with self._lock:
            return self._connection.execute(sql, tuple(values.values())).lastrowid

    def all(self, sql: str, *params: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(sql, params).fetchall()

    def one(self, sql: str, *params: object) -> sqlite3.Row | None:
        rows = self.all(sql, *params)
        return rows[0] if rows else None

    def scalar(self, sql: str, *params: object):
        row = self.one(sql, *params)
        return None if row is None else row[0]

    def close(self) -> None:
        self._connection.close()
