"""Settings that hold for a queue across all workers: pausing, concurrency and rate."""

from dataclasses import dataclass

from jobqueue.clock import MINUTE, Clock
from jobqueue.db import Database
from jobqueue.errors import Invalid
from jobqueue.registry import check_name


@dataclass(frozen=True)
class QueueSettings:
    name: str
    paused: bool = False
    concurrency: int | None = None
    per_minute: int | None = None


class Queues:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def settings(self, name: str) -> QueueSettings:
        row = self._db.first("SELECT * FROM queues WHERE name = ?", name)
        if row is None:
            return QueueSettings(name)
        return QueueSettings(name, bool(row["paused"]), row["concurrency"], row["per_minute"])

    def set_paused(self, name: str, paused: bool) -> None:
        """A paused queue still accepts jobs, and those that are running finish."""
        self._ensure(name)
        self._db.execute("UPDATE queues SET paused = ? WHERE name = ?", paused, name)

    def set_limits(self, name: str, concurrency: int | None = None, per_minute: int | None = None) -> None:
        """Replace both limits. None means no limit."""
        if any(limit is not None and limit < 1 for limit in (concurrency, per_minute)):
            raise Invalid("a limit is at least 1; pause the queue to stop it")
        self._ensure(name)
        sql = "UPDATE queues SET concurrency = ?, per_minute = ? WHERE name = ?"
        self._db.execute(sql, concurrency, per_minute, name)

    def admit(self, name: str) -> bool:
        """Whether one more job may start. This spends rate, so call it in the transaction that starts the job."""
        settings = self.settings(name)
        if settings.paused:
            return False
        if settings.concurrency is not None:
            running = self._db.first("SELECT COUNT(*) FROM jobs WHERE queue = ? AND state = 'running'", name)[0]
            if running >= settings.concurrency:
                return False
        return settings.per_minute is None or self._take_token(name, settings.per_minute)

    def _take_token(self, name: str, per_minute: int) -> bool:
        tokens, refilled_at = self._db.first("SELECT tokens, refilled_at FROM queues WHERE name = ?", name)
        # Workers' clocks differ a little; time must not run backwards for the bucket.
        now = max(self._clock(), refilled_at)
        tokens = min(per_minute, tokens + (now - refilled_at) * per_minute / MINUTE)
        if tokens < 1:
            return False
        self._db.execute("UPDATE queues SET tokens = ?, refilled_at = ? WHERE name = ?", tokens - 1, now, name)
        return True

    def _ensure(self, name: str) -> None:
        check_name("queue", name)
        self._db.execute("INSERT OR IGNORE INTO queues (name) VALUES (?)", name)
