"""Runs the rounds that a search asks for, one worker to a probe."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from cervello_tui.bisect.live import Worker
from cervello_tui.bisect.search import Probe, Search
from cervello_tui.bisect.workspace import Candidate, Tried, Workspace
from cervello_tui.domain.bisection import Conclusion, Observation, Plan
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.masking import mask_text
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
    on_round: Callable[[Search], object]
    #: Stores an observation. The search hears of it only after that.
    keep: Callable[[Observation], None]
    workers: list[Worker] = field(default_factory=list)

    async def run(self) -> Conclusion:
        # Leaving the pool waits for any checkout under way, which would otherwise outlive the scratch directory.
        with ThreadPoolExecutor(self.plan.jobs) as pool:
            while not isinstance(step := self.search.select(), Conclusion):
                self.on_round(self.search)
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
        sealed = probe.purpose == "sealed"
        tried = await (self._try_sealed if sealed else self._try_repeatedly)(pool, index, probe)
        seconds = time.time() - self.workers[index].started
        alone = not sealed and sum(worker.purpose != "sealed" for worker in self.workers) == 1
        output = mask_text(_plain(tried.output))
        seen = Observation(probe.commit, tried.result, probe.purpose, number, alone, tried.exit_code, seconds, output)
        self.keep(seen)
        self.search.record(seen)
        self.workers[index] = self.workers[index]._replace(
            result=seen.result, seconds=seconds, output=output[-_LIVE_BYTES:]
        )
        if alone and seen.result == "abort":
            raise AbortedError(seen)

    async def _try_repeatedly(self, pool: ThreadPoolExecutor, index: int, probe: Probe) -> Tried:
        for attempt in range(1, self.plan.repeat + 1):
            if (tried := await self._try(pool, index, probe, attempt)).result != "pass":
                break
        return tried

    async def _try_sealed(self, pool: ThreadPoolExecutor, index: int, probe: Probe) -> Tried:
        """Without its network and files a command may fail or hang, which says nothing of the commit."""
        usual = max(seen.seconds for seen in self.search.observations if seen.commit == probe.commit)
        with suppress(TimeoutError):
            async with asyncio.timeout(2 * usual):
                if (tried := await self._try(pool, index, probe, 1)).result == "pass":
                    return tried
        return Tried("skip", None, "The command does not pass while sealed off, so this commit runs again alone.")

    async def _try(self, pool: ThreadPoolExecutor, index: int, probe: Probe, attempt: int) -> Tried:
        loop, stack, tail = asyncio.get_running_loop(), ExitStack(), bytearray()

        def show(chunk: bytes) -> None:
            tail[:] = (tail + chunk)[-_LIVE_BYTES:]
            self.workers[index] = self.workers[index]._replace(attempt=attempt, output=_plain(decode(bytes(tail))))

        checkout = self.workspace.candidate(probe.commit, index, sealed=probe.purpose == "sealed")
        try:
            candidate = await loop.run_in_executor(pool, stack.enter_context, checkout)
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
