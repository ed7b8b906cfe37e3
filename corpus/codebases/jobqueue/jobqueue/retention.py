"""Deletes finished jobs once nobody is likely to ask about them."""

from jobqueue.clock import DAY, Clock
from jobqueue.db import Database
from jobqueue.job import State

RETENTION = {State.SUCCEEDED: DAY, State.CANCELLED: DAY, State.DEAD: 30 * DAY}
CHUNK = 500


def purge_finished(db: Database, clock: Clock) -> int:
    """Works in chunks, so that workers get the write lock in between."""
    total = 0
    for state, keep_for in RETENTION.items():
        cutoff = clock() - keep_for
        sql = "DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE state = ? AND finished_at < ? LIMIT ?)"
        while deleted := db.execute(sql, state, cutoff, CHUNK):
            total += deleted
    return total
