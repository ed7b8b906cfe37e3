"""Opens the database, and turns its failures into messages."""

import fcntl
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import peewee

from cervello_tui.domain.errors import CervelloError

_MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 30
_PRAGMAS = {
    # A commit survives a power cut as well as a kill.
    "synchronous": "full",
    # Otherwise each row that fires a trigger is first journalled to a temporary file.
    "temp_store": "memory",
}
#: KiB of page cache. It grows while writing, so that a big import holds the write lock for less time.
_READING_CACHE, _WRITING_CACHE = 2000, 32_000
_COPY = "copy the folder elsewhere and set CERVELLO_STORE to the copy"
_CURES = {
    "full": "Free some disk space; everything stored before is safe.",
    "readonly": f"Make it writable, or {_COPY}.",
    "unable to open": f"Even reading needs a writable folder. Check its permissions, or {_COPY}.",
    "locked": "Another process has held it for too long; try again.",
    "malformed": "Move the file aside and run `cervello labels import`, or salvage it with sqlite3's `.recover`.",
    "not a database": "Move the file aside and run `cervello labels import`.",
    "i/o error": f"Check the disk and its free space, or {_COPY}.",
}


class StoreError(CervelloError):
    pass


class Store:
    """One database, shared by threads and processes. Each thread has its own connection."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.path = directory / "cervello.db"
        self._db = peewee.SqliteDatabase(str(self.path), pragmas=_PRAGMAS, timeout=_BUSY_SECONDS)
        with self._translated():
            if not self.path.exists() or self._pending():
                self._migrate()

    def __reduce__(self) -> tuple[type["Store"], tuple[Path]]:
        """Another process opens the same database for itself."""
        return Store, (self.directory,)

    def rows(self, query: peewee.BaseQuery) -> list[Any]:
        """The query's rows, as tuples."""
        with self._translated():
            return list(self._db.execute(query))

    def each_row(self, query: peewee.BaseQuery) -> Iterator[Any]:
        """The same one at a time, for more rows than are worth holding at once."""
        with self._translated():
            yield from self._db.execute(query)

    def value(self, query: peewee.BaseQuery) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(query)), None)

    def run(self, query: peewee.BaseQuery) -> int:
        """Run a writing query; return how many rows it changed."""
        with self._translated():
            return int(self._db.execute(query).rowcount)

    def insert(self, table: peewee.Table, rows: Iterable[Mapping[str, Any]], *, replace: bool = False) -> int:
        """Insert rows that all have the same keys; return how many. One that is there already is left, or replaced."""
        rows = iter(rows)
        if (first := next(rows, None)) is None:
            return 0
        values = (tuple(row.values()) for row in chain([first], rows))
        return self.insert_tuples(table, list(first), values, replace=replace)

    def insert_tuples(
        self, table: peewee.Table, names: Sequence[str], rows: Iterable[tuple[Any, ...]], *, replace: bool = False
    ) -> int:
        """`insert` for rows that come by the thousand, each with a value for each of the named columns."""
        rows = iter(rows)
        if not (first := list(islice(rows, 2))):
            return 0
        # peewee writes the statement once; building one for every row would take ten times as long.
        query = table.insert(first[:1], columns=columns(table, *names))
        sql, _ = (query.on_conflict_replace() if replace else query.on_conflict_ignore()).bind(self._db).sql()
        # A lone row commits within one call to SQLite, so the write lock is not held while another thread runs.
        with self.transaction() if first[1:] else self._translated():
            return int(self._db.cursor().executemany(sql, chain(first, rows)).rowcount)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. It holds the write lock from the start, so keep slow work outside it."""
        with self._translated(), self._db.transaction(lock_type="IMMEDIATE"):
            self._db.pragma("cache_size", -_WRITING_CACHE)
            yield
            if self._db.transaction_depth() == 1:
                self._db.pragma("cache_size", -_READING_CACHE)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Several reads that see one state."""
        with self._translated(), self._db.transaction():
            yield

    def sync_lazily(self) -> None:
        """Commit without waiting for the disk, so that no label waits behind us. Only a power cut can undo that."""
        with self._translated():
            self._db.pragma("synchronous", "normal", permanent=True)

    def version(self) -> int:
        """Changes whenever another thread or process has committed."""
        with self._translated():
            return int(self._db.pragma("data_version"))

    def check(self) -> str:
        """SQLite's verdict on the file: `ok`, or the damage."""
        with self._translated():
            return str(self._db.pragma("quick_check"))

    def shrink(self) -> None:
        with self._translated():
            # It copies the whole database, which may not fit in memory.
            self._db.pragma("temp_store", "file")
            self._db.execute_sql("VACUUM")

    def close(self) -> None:
        """Close this thread's connection."""
        self._db.close()

    def _pending(self) -> bool:
        known = {path.stem for path in _MIGRATIONS.glob("[0-9]*.py")}
        history = peewee.Table("schema_migration")
        applied = set()
        if self._db.table_exists("schema_migration"):
            applied = {name for (name,) in self.rows(history.select(history.c.name))}
        if applied - known:
            raise StoreError(f"{self.path} was written by a newer Cervello. Upgrade Cervello to open it.")
        return known != applied

    def _migrate(self) -> None:
        from playhouse.migrations import Runner

        if not self.directory.exists():
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            # CERVELLO_STORE may point into a working tree.
            (self.directory / ".gitignore").write_text("*\n")
        with (self.directory / "cervello.lock").open("w") as lock:
            # Two first starts at once would both migrate.
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            self._db.pragma("journal_mode", "wal")
            Runner(self._db, str(_MIGRATIONS)).up()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except (peewee.PeeweeException, sqlite3.Error, OSError) as error:
            # A full disk ends the transaction itself, and the failed rollback would hide that cause.
            causes, earlier = [str(error)], error.__context__
            while earlier:
                causes, earlier = [str(earlier), *causes], earlier.__context__
            known = ((cause, cure) for cause in causes for sign, cure in _CURES.items() if sign in cause.lower())
            cause, cure = next(known, (causes[-1], "Run `cervello doctor`."))
            raise StoreError(f"The store {self.path} cannot be used: {cause}. {cure}") from None


def among(column: peewee.ColumnBase, values: Iterable[str]) -> peewee.Expression:
    """`column IN values`, for any number of them."""
    return column.in_(peewee.SQL("(SELECT value FROM json_each(?))", [json.dumps(list(values))]))


def columns(table: peewee.Table, *names: str) -> list[peewee.Column]:
    """Several names may share one string, with spaces between them."""
    return [getattr(table.c, name) for name in " ".join(names).split()]
