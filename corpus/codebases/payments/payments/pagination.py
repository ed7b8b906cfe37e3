"""Keyset pagination over tables that have a `seq` column."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from payments.db import Database

T = TypeVar("T")

DEFAULT_LIMIT = 25
MAX_LIMIT = 100


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    cursor: int
    has_more: bool


def fetch_page(
    db: Database, query: str, params: tuple, build: Callable[[sqlite3.Row], T], after: int, limit: int
) -> Page[T]:
    """Fetch the rows of `query`, which must end in a WHERE clause, that follow the cursor `after`."""
    limit = max(1, min(limit, MAX_LIMIT))
    rows = db.all(f"{query} AND seq > ? ORDER BY seq LIMIT ?", *params, after, limit + 1)
    shown = rows[:limit]
    return Page([build(row) for row in shown], shown[-1]["seq"] if shown else after, len(rows) > limit)
