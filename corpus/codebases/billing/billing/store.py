"""An embedded store with the semantics of the production database: rows are copies, and transactions roll back."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from threading import RLock
from typing import Generic, Protocol, TypeVar

from billing import models
from billing.errors import AlreadyExists, NotFound


class Row(Protocol):
    id: str


R = TypeVar("R", bound=Row)


class Table(Generic[R]):
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.rows: dict[str, R] = {}

    def __contains__(self, key: str) -> bool:
        return key in self.rows

    def get(self, key: str) -> R:
        if key not in self.rows:
            raise NotFound(self.kind, key)
        return deepcopy(self.rows[key])

    def add(self, row: R) -> R:
        if row.id in self.rows:
            raise AlreadyExists(self.kind, row.id)
        self.rows[row.id] = deepcopy(row)
        return row

    def save(self, row: R) -> R:
        if row.id not in self.rows:
            raise NotFound(self.kind, row.id)
        self.rows[row.id] = deepcopy(row)
        return row

    def where(self, matches: Callable[[R], bool]) -> list[R]:
        """Matching rows, in the order in which they were added."""
        return [deepcopy(row) for row in list(self.rows.values()) if matches(row)]


class Store:
    def __init__(self) -> None:
        self.customers: Table[models.Customer] = Table("customer")
        self.plans: Table[models.Plan] = Table("plan")
        self.coupons: Table[models.Coupon] = Table("coupon")
        self.subscriptions: Table[models.Subscription] = Table("subscription")
        self.usage: Table[models.UsageRecord] = Table("usage record")
        self.invoices: Table[models.Invoice] = Table("invoice")
        self.journal: Table[models.JournalEntry] = Table("journal entry")
        self.events: Table[models.Event] = Table("event")
        self._sequences: Counter[str] = Counter()
        self._lock = RLock()

    def next_id(self, prefix: str) -> str:
        """Sequences roll back with their transaction, because tax law allows no gaps in document numbers."""
        with self._lock:
            self._sequences[prefix] += 1
            return f"{prefix}-{self._sequences[prefix]:06d}"

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run a block alone, and undo its writes if it raises. Blocks may nest."""
        with self._lock:
            tables = [(table, dict(table.rows)) for table in vars(self).values() if isinstance(table, Table)]
            sequences = self._sequences.copy()
            try:
                yield
            except BaseException:
                for table, rows in tables:
                    table.rows = rows
                self._sequences = sequences
                raise
