"""A bounded cache whose entries expire."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from authorization.clock import Clock

T = TypeVar("T")


class ExpiringCache(Generic[T]):
    def __init__(self, clock: Clock, lifetime: float, capacity: int = 10_000) -> None:
        self._clock = clock
        self._lifetime = lifetime
        self._capacity = capacity
        self._entries: OrderedDict[str, tuple[float, T]] = OrderedDict()

    def get(self, key: str, load: Callable[[], T]) -> T:
        now = self._clock()
        entry = self._entries.get(key)
        if entry is None or entry[0] <= now:
            entry = self._entries[key] = (now + self._lifetime, load())
        self._entries.move_to_end(key)
        if len(self._entries) > self._capacity:
            self._entries.popitem(last=False)
        return entry[1]

    def clear(self) -> None:
        self._entries.clear()
