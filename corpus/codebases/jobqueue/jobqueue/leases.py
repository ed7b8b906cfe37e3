"""A worker's hold on a job. Each claim gets a new token, and only its holder can settle the job."""

import secrets
from collections.abc import Sequence

from jobqueue.clock import MINUTE, Clock
from jobqueue.codec import encode
from jobqueue.db import Database
from jobqueue.errors import LeaseLost
from jobqueue.events import Event, Events
from jobqueue.job import Job, State
from jobqueue.queues import Queues
from jobqueue.registry import Registry

LEASE_SECONDS = 5 * MINUTE
MAX_ERROR_LENGTH = 4_000


class Leases:
    def __init__(self, db: Database, clock: Clock, registry: Registry, queues: Queues, events: Events) -> None:
        self._db = db
        self._clock = clock
        self._registry = registry
        self._queues = queues
        self._events = events

    def claim(self, queue_names: Sequence[str]) -> Job | None:
        """Start the next due job of the first queue that has one and admits it."""
        with self._db.transaction():
            now = self._clock()
            for name in queue_names:
                candidate = self._db.first(
                    "SELECT id FROM jobs WHERE queue = ? AND state = 'waiting' AND run_at <= ?"
                    " ORDER BY priority, run_at, id LIMIT 1",
                    name,
                    now,
                )
                if candidate is None or not self._queues.admit(name):
                    continue
                row = self._db.first(
                    "UPDATE jobs SET state = 'running', attempts = attempts + 1, started_at = ?,"
                    " lease_token = ?, lease_until = ? WHERE id = ? RETURNING *",
                    now,
                    secrets.token_hex(8),
                    now + LEASE_SECONDS,
                    candidate["id"],
                )
                job = Job.from_row(row)
                self._events.emit(Event.STARTED, job)
                return job
        return None

    def renew(self, job: Job) -> None:
        self._update(job, lease_until=self._clock() + LEASE_SECONDS)

    def succeed(self, job: Job, result: object) -> Job:
        with self._db.transaction():
            done = self._release(job, State.SUCCEEDED, result=encode(result), error=None, finished_at=self._clock())
            self._events.emit(Event.SUCCEEDED, done)
        return done

    def fail(self, job: Job, error: str, permanent: bool = False) -> Job:
        # The end of a traceback says the most.
        error, now = error[-MAX_ERROR_LENGTH:], self._clock()
        with self._db.transaction():
            if permanent or job.attempts >= job.max_attempts:
                failed = self._release(job, State.DEAD, error=error, finished_at=now)
            else:
                delay = self._registry.backoff_for(job.task).delay(job.attempts)
                failed = self._release(job, State.WAITING, error=error, run_at=now + delay)
            self._events.emit(Event.FAILED, failed)
            if failed.state is State.DEAD:
                self._events.emit(Event.DIED, failed)
        return failed

    def snooze(self, job: Job, seconds: float) -> Job:
        return self._release(job, State.WAITING, attempts=job.attempts - 1, run_at=self._clock() + seconds)

    def reap(self) -> list[Job]:
        """Fail the attempts of workers that have gone quiet."""
        with self._db.transaction():
            rows = self._db.query("SELECT * FROM jobs WHERE state = 'running' AND lease_until <= ?", self._clock())
            return [self.fail(Job.from_row(row), "the worker's lease expired") for row in rows]

    def _release(self, job: Job, state: State, **columns: object) -> Job:
        return self._update(job, state=state, lease_token=None, lease_until=None, **columns)

    def _update(self, job: Job, **columns: object) -> Job:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        sql = f"UPDATE jobs SET {assignments} WHERE id = ? AND lease_token = ? RETURNING *"
        row = self._db.first(sql, *columns.values(), job.id, job.lease_token)
        if row is None:
            raise LeaseLost(f"job {job.id} is no longer held by this worker")
        return Job.from_row(row)
