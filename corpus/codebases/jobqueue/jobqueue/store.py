"""Adding, finding and changing jobs that no worker holds."""

from jobqueue.clock import Clock
from jobqueue.codec import encode
from jobqueue.db import Database
from jobqueue.errors import Conflict, Invalid, NotFound
from jobqueue.events import Event, Events
from jobqueue.job import BULK, NORMAL, URGENT, Job, State
from jobqueue.registry import Registry


class JobStore:
    def __init__(self, db: Database, clock: Clock, registry: Registry, events: Events) -> None:
        self._db = db
        self._clock = clock
        self._registry = registry
        self._events = events

    def enqueue(
        self,
        task_name: str,
        payload: object = None,
        *,
        delay: float = 0,
        priority: int = NORMAL,
        unique_key: str | None = None,
    ) -> Job:
        """Add a job. If an unfinished job of this task has the same `unique_key`, return that one instead."""
        task = self._registry.get(task_name)
        if not URGENT <= priority <= BULK:
            raise Invalid(f"a priority is between {URGENT} and {BULK}")
        if not delay >= 0:
            raise Invalid("the delay cannot be negative")
        encoded, now = encode(payload), self._clock()
        with self._db.transaction():
            twin = self._unfinished(task.name, unique_key)
            if twin is not None:
                return twin
            row = self._db.first(
                "INSERT INTO jobs (queue, task, payload, priority, state, max_attempts, unique_key, created_at, run_at)"
                " VALUES (?, ?, ?, ?, 'waiting', ?, ?, ?, ?) RETURNING *",
                task.queue,
                task.name,
                encoded,
                priority,
                task.max_attempts,
                unique_key,
                now,
                now + delay,
            )
            return self._announce(Event.ENQUEUED, Job.from_row(row))

    def get(self, job_id: int) -> Job:
        row = self._db.first("SELECT * FROM jobs WHERE id = ?", job_id)
        if row is None:
            raise NotFound(f"no job {job_id}")
        return Job.from_row(row)

    def find(self, state: State | None = None, queue: str | None = None, after: int = 0, limit: int = 50) -> list[Job]:
        rows = self._db.query(
            "SELECT * FROM jobs WHERE id > ? AND state = COALESCE(?, state) AND queue = COALESCE(?, queue)"
            " ORDER BY id LIMIT ?",
            after,
            state,
            queue,
            limit,
        )
        return [Job.from_row(row) for row in rows]

    def cancel(self, job_id: int) -> Job:
        """Cancel a waiting job. A running one cannot be stopped."""
        with self._db.transaction():
            self._expect(job_id, State.WAITING)
            self._db.execute("UPDATE jobs SET state = 'cancelled', finished_at = ? WHERE id = ?", self._clock(), job_id)
            return self._announce(Event.CANCELLED, self.get(job_id))

    def revive(self, job_id: int) -> Job:
        """Give a dead job a fresh set of attempts."""
        with self._db.transaction():
            job = self._expect(job_id, State.DEAD)
            if twin := self._unfinished(job.task, job.unique_key):
                raise Conflict(f"job {twin.id} has taken over the key {job.unique_key!r}")
            sql = "UPDATE jobs SET state = 'waiting', attempts = 0, finished_at = NULL, run_at = ? WHERE id = ?"
            self._db.execute(sql, self._clock(), job_id)
            return self._announce(Event.REVIVED, self.get(job_id))

    def _expect(self, job_id: int, state: State) -> Job:
        job = self.get(job_id)
        if job.state is not state:
            raise Conflict(f"job {job_id} is {job.state}, not {state}")
        return job

    def _unfinished(self, task_name: str, unique_key: str | None) -> Job | None:
        sql = "SELECT * FROM jobs WHERE task = ? AND unique_key = ? AND state IN ('waiting', 'running')"
        row = self._db.first(sql, task_name, unique_key)
        return None if row is None else Job.from_row(row)

    def _announce(self, event: Event, job: Job) -> Job:
        self._events.emit(event, job)
        return job
