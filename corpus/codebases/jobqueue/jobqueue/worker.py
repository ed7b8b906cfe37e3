"""Runs jobs, one at a time."""

import logging
import traceback
from collections.abc import Sequence

from jobqueue.errors import Invalid, LeaseLost, Permanent, Snooze
from jobqueue.job import Job
from jobqueue.leases import Leases
from jobqueue.registry import Registry

log = logging.getLogger(__name__)


class Context:
    """What a running task can ask of the queue."""

    def __init__(self, job: Job, leases: Leases) -> None:
        self.job = job
        self._leases = leases

    @property
    def last_attempt(self) -> bool:
        return self.job.attempts >= self.job.max_attempts

    def heartbeat(self) -> None:
        """Keep the lease. A long task calls this between pieces of work, and lets LeaseLost propagate."""
        self._leases.renew(self.job)


class Worker:
    def __init__(self, registry: Registry, leases: Leases, queue_names: Sequence[str]) -> None:
        self._registry = registry
        self._leases = leases
        self._queue_names = tuple(queue_names)

    def run_one(self) -> bool:
        """Run the next due job. Returns False if there was none."""
        job = self._leases.claim(self._queue_names)
        if job is None:
            return False
        try:
            self._attempt(job)
        except LeaseLost:
            log.warning("lost the lease on job %d; its outcome here is discarded", job.id)
        return True

    def drain(self) -> int:
        count = 0
        while self.run_one():
            count += 1
        return count

    def _attempt(self, job: Job) -> None:
        try:
            # An unknown task is retried like any failure: during a deploy, a newer worker may know it.
            result = self._registry.get(job.task).handler(Context(job, self._leases), job.payload)
        except LeaseLost:
            raise
        except Snooze as snooze:
            self._leases.snooze(job, snooze.seconds)
        except Exception as error:
            log.info("attempt %d of job %d failed: %r", job.attempts, job.id, error)
            self._leases.fail(job, traceback.format_exc(), permanent=isinstance(error, Permanent))
        else:
            self._keep_result(job, result)

    def _keep_result(self, job: Job, result: object) -> None:
        try:
            self._leases.succeed(job, result)
        except Invalid as error:
            # The work is done, so running it again would only repeat its side effects.
            self._leases.fail(job, f"the result could not be stored: {error}", permanent=True)
