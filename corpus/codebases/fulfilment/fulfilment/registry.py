"""Live records by id."""

import itertools
from collections.abc import Iterator
from threading import Lock
from typing import Generic, TypeVar

from fulfilment.errors import InvalidRequest, NotFound

T = TypeVar("T")


class Registry(Generic[T]):
    """Guards the collection itself. Changes to a record are guarded by the service that owns it."""

    def __init__(self, kind: str, prefix: str = "") -> None:
        self._kind = kind
        self._prefix = prefix
        self._records: dict[str, T] = {}
        self._numbers = itertools.count(1)
        self._lock = Lock()

    def __contains__(self, key: str) -> bool:
        return key in self._records

    def __getitem__(self, key: str) -> T:
        try:
            return self._records[key]
        except KeyError:
            raise NotFound(self._kind, key) from None

    def __iter__(self) -> Iterator[T]:
        with self._lock:
            return iter(list(self._records.values()))

    def new_id(self) -> str:
        with self._lock:
            return f"{self._prefix}{next(self._numbers):06d}"

    def add(self, key: str, record: T) -> T:
        with self._lock:
            if key in self._records:
                raise InvalidRequest(f"{self._kind} {key!r} already exists")
            self._records[key] = record
        return record
