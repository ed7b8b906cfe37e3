"""A job, as it stood when it was read."""

import sqlite3
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from jobqueue.codec import decode

# As with nice(1), the lower number goes first.
URGENT = 0
NORMAL = 50
BULK = 100


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    DEAD = "dead"
    CANCELLED = "cancelled"

    @property
    def finished(self) -> bool:
        return self not in (State.WAITING, State.RUNNING)


@dataclass(frozen=True)
class Job:
    id: int
    queue: str
    task: str
    payload: Any
    priority: int
    state: State
    attempts: int
    max_attempts: int
    unique_key: str | None
    created_at: float
    run_at: float
    started_at: float | None
    finished_at: float | None
    lease_token: str | None
    result: Any
    error: str | None

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Job":
        values = {name: row[name] for name in cls.__dataclass_fields__}
        values.update(state=State(row["state"]), payload=decode(row["payload"]), result=decode(row["result"]))
        return cls(**values)
