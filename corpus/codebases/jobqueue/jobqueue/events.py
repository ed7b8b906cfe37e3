"""Notifications of what happens to jobs, delivered in the process and transaction that made the change."""

import logging
from collections import defaultdict
from collections.abc import Callable
from enum import Enum, auto

from jobqueue.db import Database
from jobqueue.job import Job

log = logging.getLogger(__name__)

Listener = Callable[[Job], None]


class Event(Enum):
    ENQUEUED = auto()
    STARTED = auto()
    SUCCEEDED = auto()
    FAILED = auto()  # an attempt failed; the job may have others left
    DIED = auto()  # follows FAILED when the job will not be tried again
    CANCELLED = auto()
    REVIVED = auto()  # a dead job was put back in its queue


class Events:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._listeners: defaultdict[Event, list[Listener]] = defaultdict(list)

    def subscribe(self, event: Event, listener: Listener) -> None:
        self._listeners[event].append(listener)

    def emit(self, event: Event, job: Job) -> None:
        """A listener that raises has its own writes undone. It is logged and not called again for this event."""
        for listener in self._listeners[event]:
            try:
                with self._db.transaction():
                    listener(job)
            except Exception:
                log.exception("listener %r failed on %s of job %d", listener, event.name, job.id)
