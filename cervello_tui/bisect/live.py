"""How a running bisection is seen, and stopped, from any process.

It holds a lock on a file that names its scratch directory, and keeps its workers' state there.
The system drops the lock when the process dies, so a crash is never taken for a run.
"""

import fcntl
import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cervello_tui.domain.bisection import Purpose, Result
from cervello_tui.domain.errors import CervelloError
from cervello_tui.sandbox.process import scratch_directory

RUNNING_ALREADY = "This bisect is running already. Watch it in the workbench's Bisect tab."
#: A watcher holds the lock for an instant, so one failure to take it means nothing.
_LOCK_ATTEMPTS = 50


class Worker(NamedTuple):
    commit: str
    purpose: Purpose
    round: int
    #: Seconds since the epoch.
    started: float
    #: Which of the repeats this is. 0 while the commit is being checked out.
    attempt: int = 0
    output: str = ""
    result: Result | None = None
    seconds: float = 0.0


class Channel:
    def __init__(self, store_directory: Path, bisection: str) -> None:
        self._lock = store_directory / f"bisect-{bisection}.lock"

    @contextmanager
    def held(self) -> Iterator[Path]:
        """Mark the bisection as running, and give its scratch directory."""
        with self._lock.open("ab") as lock:
            for _ in range(_LOCK_ATTEMPTS):
                with suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                time.sleep(0.01)
            else:
                raise CervelloError(RUNNING_ALREADY)
            # A scratch directory outlives its run only where the whole machine went down.
            if left := self._scratch():
                shutil.rmtree(left, ignore_errors=True)
            try:
                with scratch_directory() as scratch:
                    self._lock.write_bytes(os.fsencode(scratch))
                    yield scratch
            finally:
                lock.truncate(0)

    @property
    def running(self) -> bool:
        try:
            with self._lock.open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def remove(self) -> None:
        self._lock.unlink(missing_ok=True)

    def publish(self, workers: Sequence[Worker]) -> None:
        if scratch := self._scratch():
            (scratch / "workers.new").write_text(json.dumps(workers))
            (scratch / "workers.new").replace(scratch / "workers.json")

    def workers(self) -> tuple[Worker, ...]:
        with suppress(FileNotFoundError):
            if scratch := self._scratch():
                return tuple(Worker(*fields) for fields in json.loads((scratch / "workers.json").read_text()))
        return ()

    def ask_to_stop(self) -> None:
        with suppress(FileNotFoundError):
            if scratch := self._scratch():
                (scratch / "stop").touch()

    @property
    def asked_to_stop(self) -> bool:
        return bool((scratch := self._scratch()) and (scratch / "stop").exists())

    def _scratch(self) -> Path | None:
        with suppress(FileNotFoundError):
            if (path := Path(os.fsdecode(self._lock.read_bytes()))).name.startswith("cervello-"):
                return path
        return None
