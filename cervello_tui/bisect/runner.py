"""Runs the rounds that a search asks for, one worker to a probe."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field

from cervello_tui.bisect.live import Worker
from cervello_tui.bisect.search import Probe, Search
from cervello_tui.bisect.workspace import Candidate, Tried, Workspace
from cervello_tui.checkpoint.secrets import mask_text
from cervello_tui.domain.bisection import Conclusion, Observation, Plan
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import decode
from cervello_tui.git.scratch import MissingSubmoduleError

#: Runs the check on a candidate, and reports its output as it comes.
Check = Callable[[Candidate, Callable[[bytes], object]], Awaitable[Tried]]
_LIVE_BYTES = 6000
_STYLING = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class AbortedError(CervelloError):
    def __init__(self, observation: Observation) -> None:
        code = observation.exit_code or 0
        super().__init__(
            f"The command exited with {code if code > 0 else 128 - code} at {observation.commit[:8]}. As in git, "
            "128 or more stops a bisect. If that crash is the failure you seek, run it as: sh -c 'COMMAND || exit 1'"
        )


@dataclass
class Runner:
    plan: Plan
    search: Search
    workspace: Workspace
    check: Check
    #: Stores an observation, and tells the search.
    keep: Callable[[Observation], None]
    workers: list[Worker] = field(default_factory=list)

    async def run(self) -> Conclusion:
        # Leaving the pool waits for any checkout under way, which would otherwise outlive the scratch directory.
        with ThreadPoolExecutor(self.plan.jobs) as pool:
            while not isinstance(step := self.search.select(), Conclusion):
                number = self.search.rounds + 1
                self.workers = [Worker(commit, purpose, number, time.time()) for commit, purpose in step]
                try:
                    async with asyncio.TaskGroup() as group:
                        for index, probe in enumerate(step):
                            group.create_task(self._work(pool, index, probe, number))
                except ExceptionGroup as failures:
                    raise failures.exceptions[0] from None
        return step

    async def _work(self, pool: ThreadPoolExecutor, index: int, probe: Probe, number: int) -> None:
        for attempt in range(1, self.plan.repeat + 1):
            tried = await self._try(pool, index, probe.commit, attempt)
            if tried.result != "pass":
                break
        seconds = time.time() - self.workers[index].started
        output, alone = mask_text(_plain(tried.output)), len(self.workers) == 1
        seen = Observation(probe.commit, tried.result, probe.purpose, number, alone, tried.exit_code, seconds, output)
        self.keep(seen)
        self.workers[index] = self.workers[index]._replace(
            result=seen.result, seconds=seconds, output=output[-_LIVE_BYTES:]
        )
        if alone and seen.result == "abort":
            raise AbortedError(seen)

    async def _try(self, pool: ThreadPoolExecutor, index: int, commit: str, attempt: int) -> Tried:
        loop, stack, tail = asyncio.get_running_loop(), ExitStack(), bytearray()

        def show(chunk: bytes) -> None:
            tail[:] = (tail + chunk)[-_LIVE_BYTES:]
            self.workers[index] = self.workers[index]._replace(attempt=attempt, output=_plain(decode(bytes(tail))))

        try:
            candidate = await loop.run_in_executor(pool, stack.enter_context, self.workspace.candidate(commit, index))
        except MissingSubmoduleError as error:
            return Tried("skip", None, str(error))
        try:
            show(b"")
            return await self.check(candidate, show)
        finally:
            pool.submit(stack.close)


def _plain(output: str) -> str:
    """The text that a terminal would be left showing: no colours, and only the last state of a progress line."""
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in _STYLING.sub("", output).split("\n"))
