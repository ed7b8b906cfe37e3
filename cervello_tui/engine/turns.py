"""Lets one process at a time do a piece of paid work, so that the others find its result."""

import asyncio
import fcntl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from itertools import count

from cervello_tui.domain.text import digest
from cervello_tui.engine.core import Engine


@asynccontextmanager
async def alone(engine: Engine, kind: str, *key: object, on_wait: Callable[[], object] = tuple) -> AsyncIterator[None]:
    folder = engine.store.directory / "locks"
    folder.mkdir(exist_ok=True)
    # Three digits bound the number of files. Two pieces of work that share one merely take turns.
    with (folder / f"{kind}-{digest(*key)[:3]}").open("w") as lock:
        for tries in count():
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if not tries:
                on_wait()
            await asyncio.sleep(0.1)
        yield
