"""Figures for dashboards, computed from the jobs that are still stored."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from jobqueue.clock import HOUR, Clock
from jobqueue.db import Database
from jobqueue.job import State


@dataclass(frozen=True)
class QueueStats:
    name: str
    counts: Counter[State]
    lag: float


@dataclass(frozen=True)
class TaskTimings:
    task: str
    runs: int
    median: float
    p95: float


def percentile(ordered: list[float], share: float) -> float:
    """By nearest rank, so the answer is always a value that occurred."""
    return ordered[max(0, math.ceil(share * len(ordered)) - 1)]


class Metrics:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def queues(self) -> list[QueueStats]:
        """`lag` is how long the oldest due job has been waiting for a worker."""
        counts: defaultdict[str, Counter[State]] = defaultdict(Counter)
        lags: dict[str, float] = {}
        sql = "SELECT queue, state, COUNT(*), MIN(run_at) FROM jobs GROUP BY queue, state"
        for queue, state, count, earliest in self._db.query(sql):
            counts[queue][State(state)] = count
            if state == State.WAITING:
                lags[queue] = max(0, self._clock() - earliest)
        return [QueueStats(name, counts[name], lags.get(name, 0)) for name in sorted(counts)]

    def timings(self, window: float = HOUR) -> list[TaskTimings]:
        """The durations of the attempts that succeeded within the last `window` seconds."""
        durations: defaultdict[str, list[float]] = defaultdict(list)
        sql = (
            "SELECT task, finished_at - started_at FROM jobs WHERE state = 'succeeded' AND finished_at >= ? ORDER BY 2"
        )
        for task, seconds in self._db.query(sql, self._clock() - window):
            durations[task].append(seconds)
        return [
            TaskTimings(task, len(values), percentile(values, 0.5), percentile(values, 0.95))
            for task, values in sorted(durations.items())
        ]
