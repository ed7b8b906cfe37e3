"""How long a failed job waits before its next attempt."""

import random
from dataclasses import dataclass

from jobqueue.clock import HOUR


@dataclass(frozen=True)
class Backoff:
    first: float = 10
    factor: float = 2
    ceiling: float = HOUR
    jitter: float = 0.2

    def delay(self, failures: int) -> float:
        """The wait after the given number of failures, counted from one.

        Jitter only shortens it, so the ceiling holds, and jobs that failed together do not return together.
        """
        delay = self.first
        for _ in range(failures - 1):
            delay *= self.factor
            if delay >= self.ceiling:
                break
        return min(delay, self.ceiling) * (1 - self.jitter * random.random())
