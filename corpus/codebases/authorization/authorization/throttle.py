"""Limits attempts per key over a sliding window."""

from collections import deque

from authorization.clock import Clock
from authorization.errors import Throttled


class Throttle:
    def __init__(self, clock: Clock, attempts: int, window: float) -> None:
        self._clock = clock
        self._attempts = attempts
        self._window = window
        self._history: dict[str, deque[float]] = {}

    def attempt(self, key: str) -> None:
        """Count one attempt, or raise Throttled if the key has none left."""
        now = self._clock()
        history = self._history.setdefault(key, deque())
        while history and history[0] <= now - self._window:
            history.popleft()
        if len(history) >= self._attempts:
            raise Throttled(history[0] + self._window - now)
        history.append(now)

    def reset(self, key: str) -> None:
        self._history.pop(key, None)

    def sweep(self) -> None:
        horizon = self._clock() - self._window
        self._history = {key: times for key, times in self._history.items() if times and times[-1] > horizon}
