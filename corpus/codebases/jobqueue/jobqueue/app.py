"""Wires the parts together."""

import time

from jobqueue.clock import Clock
from jobqueue.db import Database
from jobqueue.events import Events
from jobqueue.leases import Leases
from jobqueue.metrics import Metrics
from jobqueue.queues import Queues
from jobqueue.registry import DEFAULT_QUEUE, Registry
from jobqueue.retention import purge_finished
from jobqueue.scheduler import Scheduler
from jobqueue.store import JobStore
from jobqueue.worker import Worker


class App:
    def __init__(self, path: str = ":memory:", clock: Clock = time.time, registry: Registry | None = None) -> None:
        self.clock = clock
        self.db = Database(path)
        self.registry = registry or Registry()
        self.events = Events(self.db)
        self.queues = Queues(self.db, clock)
        self.jobs = JobStore(self.db, clock, self.registry, self.events)
        self.leases = Leases(self.db, clock, self.registry, self.queues, self.events)
        self.scheduler = Scheduler(self.db, clock, self.registry, self.jobs)
        self.metrics = Metrics(self.db, clock)

    def worker(self, *queue_names: str) -> Worker:
        """A worker that serves the given queues, the earlier ones first."""
        return Worker(self.registry, self.leases, queue_names or [DEFAULT_QUEUE])

    def housekeeping(self) -> None:
        self.leases.reap()
        self.scheduler.tick()
        purge_finished(self.db, self.clock)

    def close(self) -> None:
        self.db.close()
