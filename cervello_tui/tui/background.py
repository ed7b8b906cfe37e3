"""Runs work off the interface's thread, so that no key waits for it."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from cervello_tui.domain.errors import explained

if TYPE_CHECKING:
    from cervello_tui.tui.app import Workbench

Result = TypeVar("Result")
_GRACE_SECONDS = 5


class Background:
    """One event loop on a thread of its own. `done` and `failed` are called on the interface's thread."""

    def __init__(self, workbench: "Workbench") -> None:
        self._workbench = workbench

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, name="background", daemon=True).start()
        return loop

    def run(
        self,
        work: Callable[[], Awaitable[Result]],
        done: Callable[[Result], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> Future[None]:
        """Start async work. Cancel the future to stop it. A failure goes to `failed`, or else to the message line."""

        async def guarded() -> None:
            try:
                result = await work()
            except Exception as error:
                self.post(failed or self._workbench.complain, explained(error))
            else:
                if done:
                    self.post(done, result)

        return asyncio.run_coroutine_threadsafe(guarded(), self._loop)

    def call(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> Future[None]:
        """The same, for a function that blocks."""
        return self.run(lambda: asyncio.to_thread(work), done, failed)

    async def wait(self, work: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """For short work whose result the next key depends on. The screen goes on painting meanwhile."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work(), self._loop))

    def post(self, callback: Callable[..., object], *arguments: Any) -> None:
        """From any thread, have the interface's thread call back."""
        self._workbench.call_later(self._workbench.attempt, callback, *arguments)

    def stop(self) -> None:
        """Cancel everything, and give it a moment to store its state and end its processes."""
        if "_loop" not in vars(self):
            return

        async def cancel_all() -> None:
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(cancel_all(), self._loop).result(_GRACE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
