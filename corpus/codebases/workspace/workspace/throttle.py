"""A token bucket for each user."""

from dataclasses import dataclass
from threading import Lock

from workspace.errors import TooManyRequests

BURST = 600
PER_SECOND = 10


@dataclass
class Bucket:
    tokens: int
    filled_at: int


class Throttle:
    def __init__(self) -> None:
        self._buckets: dict[int, Bucket] = {}
        self._lock = Lock()

    def spend(self, user_id: int, now: int) -> None:
        with self._lock:
            bucket = self._buckets.setdefault(user_id, Bucket(BURST, now))
            if now > bucket.filled_at:
                bucket.tokens = min(BURST, bucket.tokens + (now - bucket.filled_at) * PER_SECOND)
                bucket.filled_at = now
            if bucket.tokens == 0:
                raise TooManyRequests(f"the limit is {PER_SECOND} requests a second")
            bucket.tokens -= 1
