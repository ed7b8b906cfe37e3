"""Time, as whole seconds since the epoch."""

import time
from typing import Protocol

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR


class Clock(Protocol):
    def now(self) -> int: ...

    def sleep(self, seconds: int) -> None: ...


class SystemClock:
    def now(self) -> int:
        return int(time.time())

    def sleep(self, seconds: int) -> None:
        time.sleep(seconds)


class ManualClock:
    """A clock that moves only when something sleeps on it."""

    def __init__(self, start: int = 1_700_000_000) -> None:
        self._now = start

    def now(self) -> int:
        return self._now

    def sleep(self, seconds: int) -> None:
        self._now += seconds
