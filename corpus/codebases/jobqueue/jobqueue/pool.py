"""Threads that keep workers and housekeeping going until they are told to stop."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from jobqueue.app import App
from jobqueue.errors import Conflict, Invalid

log = logging.getLogger(__name__)

HOUSEKEEPING_INTERVAL = 15


class Pool:
    def __init__(self, app: App, queue_names: Sequence[str], size: int = 4, poll_interval: float = 0.5) -> None:
        if size < 1:
            raise Invalid("a pool needs at least one worker")
        self._app = app
        self._queue_names = tuple(queue_names)
        self._size = size
        self._poll_interval = poll_interval
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        if self._threads:
            raise Conflict("the pool is running already")
        self._stopping.clear()
        for number in range(self._size):
            self._spawn(f"worker-{number}", self._app.worker(*self._queue_names).run_one, self._poll_interval)
        self._spawn("housekeeping", self._app.housekeeping, HOUSEKEEPING_INTERVAL)

    def stop(self, timeout: float = 30) -> bool:
        """Let running jobs finish. Returns False if some outlast `timeout`; their leases will be reaped."""
        self._stopping.set()
        deadline = time.monotonic() + timeout
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        return not self._threads

    def __enter__(self) -> "Pool":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _spawn(self, name: str, step: Callable[[], bool | None], pause: float) -> None:
        thread = threading.Thread(target=self._repeat, args=(step, pause), name=name, daemon=True)
        self._threads.append(thread)
        thread.start()

    def _repeat(self, step: Callable[[], bool | None], pause: float) -> None:
        while not self._stopping.is_set():
            try:
                busy = step()
            except Exception:
                # Usually a locked or full database. Losing the thread would shrink the pool for good.
                log.exception("%s hit an error", threading.current_thread().name)
                busy = False
            if not busy:
                self._stopping.wait(pause)
