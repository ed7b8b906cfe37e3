"""A thin layer over SQLite. Table and column names come from code; values are always bound."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import RLock
from typing import Any

from workspace.errors import NotFound
from workspace.schema import MIGRATIONS

Row = dict[str, Any]
Params = Mapping[str, Any]


class Database:
    def __init__(self, path: str) -> None:
        self.connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self.connection.row_factory = sqlite3.Row
        self.connection.execute("PRAGMA foreign_keys = ON")
        self._lock = RLock()
        applied = self.scalar("PRAGMA user_version")
        for version, script in enumerate(MIGRATIONS[applied:], start=applied + 1):
            self.connection.executescript(f"BEGIN; {script} PRAGMA user_version = {version}; COMMIT;")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run a block alone on the shared connection, and undo its writes if it raises. Blocks may nest."""
        with self._lock:
            self.connection.execute("SAVEPOINT block")
            try:
                yield
            except BaseException:
                self.connection.execute("ROLLBACK TO block")
                raise
            finally:
                self.connection.execute("RELEASE block")

    def all(self, sql: str, params: Params | None = None) -> list[Row]:
        return [dict(row) for row in self.connection.execute(sql, params or {})]

    def first(self, sql: str, params: Params | None = None) -> Row | None:
        row = self.connection.execute(sql, params or {}).fetchone()
        return None if row is None else dict(row)

    def scalar(self, sql: str, params: Params | None = None) -> Any:
        return self.connection.execute(sql, params or {}).fetchone()[0]

    def execute(self, sql: str, params: Params | None = None) -> int:
        return self.connection.execute(sql, params or {}).rowcount

    def find(self, table: str, **equal: Any) -> Row | None:
        conditions = " AND ".join(f"{column} = :{column}" for column in equal)
        return self.first(f"SELECT * FROM {table} WHERE {conditions}", equal)

    def get(self, table: str, row_id: int) -> Row:
        row = self.find(table, id=row_id)
        if row is None:
            raise NotFound(f"no such entry in {table}")
        return row

    def insert(self, table: str, **values: Any) -> Row:
        placeholders = ", ".join(f":{column}" for column in values)
        return self.all(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({placeholders}) RETURNING *", values)[0]

    def update(self, table: str, row_id: int, **values: Any) -> Row:
        if values:
            assignments = ", ".join(f"{column} = :{column}" for column in values)
            self.execute(f"UPDATE {table} SET {assignments} WHERE id = :id", {**values, "id": row_id})
        return self.get(table, row_id)

    def delete(self, table: str, row_id: int) -> None:
        self.execute(f"DELETE FROM {table} WHERE id = :id", {"id": row_id})
