"""Runs model work concurrently."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


async def for_each(items: Iterable[Item], work: Callable[[Item], Awaitable[object]], at_once: int) -> None:
    """Start the items in order, a few at a time. The first error cancels the rest, and is raised as itself."""
    waiting = iter(items)

    async def worker() -> None:
        for item in waiting:
            await work(item)

    tasks = [asyncio.create_task(worker()) for _ in range(at_once)]
    try:
        await asyncio.gather(*tasks)
    finally:
        await cancel(tasks)


async def cancel(tasks: Iterable["asyncio.Task[Item]"]) -> None:
    """Cancel tasks, and wait until each has cleaned up."""
    tasks = list(tasks)
    for task in tasks:
        # A second cancellation would interrupt the cleaning up.
        if not task.cancelling():
            task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
