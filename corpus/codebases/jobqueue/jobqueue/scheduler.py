"""Recurring jobs. Any number of processes may tick, and each occurrence is enqueued once."""

import logging
from dataclasses import dataclass

from jobqueue.clock import Clock
from jobqueue.codec import decode, encode
from jobqueue.cron import Cron
from jobqueue.db import Database
from jobqueue.errors import NotFound
from jobqueue.registry import Registry, check_name
from jobqueue.store import JobStore

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    name: str
    cron: str
    task: str
    next_run_at: float


class Scheduler:
    def __init__(self, db: Database, clock: Clock, registry: Registry, jobs: JobStore) -> None:
        self._db = db
        self._clock = clock
        self._registry = registry
        self._jobs = jobs

    def put(self, name: str, cron: str, task: str, payload: object = None) -> None:
        """Create or update a schedule. Declaring it again at start-up does not skip an occurrence that is due."""
        check_name("schedule", name)
        self._registry.get(task)
        self._db.execute(
            "INSERT INTO schedules VALUES (?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE SET"
            " task = excluded.task, payload = excluded.payload, cron = excluded.cron,"
            " next_run_at = CASE WHEN cron = excluded.cron THEN next_run_at ELSE excluded.next_run_at END",
            name,
            cron,
            task,
            encode(payload),
            Cron.parse(cron).next_after(self._clock()),
        )

    def remove(self, name: str) -> None:
        if not self._db.execute("DELETE FROM schedules WHERE name = ?", name):
            raise NotFound(f"no schedule {name!r}")

    def all(self) -> list[Schedule]:
        rows = self._db.query("SELECT name, cron, task, next_run_at FROM schedules ORDER BY name")
        return [Schedule(*row) for row in rows]

    def tick(self) -> None:
        """Enqueue what is due. Missed occurrences collapse into one, and none overlaps an unfinished one."""
        with self._db.transaction():
            now = self._clock()
            for row in self._db.query("SELECT * FROM schedules WHERE next_run_at <= ?", now):
                try:
                    self._jobs.enqueue(row["task"], decode(row["payload"]), unique_key=f"schedule:{row['name']}")
                except NotFound:
                    log.warning("leaving schedule %s to a process that knows %s", row["name"], row["task"])
                    continue
                following = Cron.parse(row["cron"]).next_after(now)
                self._db.execute("UPDATE schedules SET next_run_at = ? WHERE name = ?", following, row["name"])
