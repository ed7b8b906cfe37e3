"""A process that does a workbench's reviews and model calls.

On a thread they would share the interpreter with the keys: loading an SDK or gathering context holds it for up to
a second. The two ends exchange pickles over a socket pair, and the worker ends when the workbench's end closes.
"""

import asyncio
import gc
import os
import pickle
import socket
import subprocess
import sys
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, Concatenate, ParamSpec, TypeVar

from cervello_tui.domain.errors import CervelloError, explained
from cervello_tui.engine.core import Engine
from cervello_tui.engine.worker.jobs import Desk, Tell
from cervello_tui.engine.worker.shared_budget import SharedBudget

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_GRACE_SECONDS = 3
_ARENAS = "MALLOC_ARENA_MAX"
_ENDED = "The background process has ended, perhaps for want of memory. Your labels are safe. Restart the workbench."


def _send(writer: asyncio.StreamWriter, *message: object) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    if not writer.is_closing():
        writer.write(len(data).to_bytes(8) + data)


async def _receive(reader: asyncio.StreamReader) -> Any:
    """None once the other end has gone."""
    try:
        return pickle.loads(await reader.readexactly(int.from_bytes(await reader.readexactly(8))))
    except (EOFError, OSError):
        return None


class Worker:
    """The workbench's end. Call it from one event loop."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._account = tempfile.TemporaryFile()  # noqa: SIM115
        engine.spend_from(SharedBudget(engine.budget.cap, self._account.fileno()))
        self._socket, theirs = socket.socketpair()
        passed = (theirs.fileno(), self._account.fileno())
        with theirs:
            # -P keeps the user's repository off the import path. Its own session keeps an editor's Ctrl-C from it.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *map(str, passed)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=passed,
                start_new_session=True,
                # glibc gives each thread a heap of its own, which costs 10 MiB and gains Python nothing.
                env=os.environ | {_ARENAS: "1"},
            )
        self._connecting: asyncio.Task[asyncio.StreamWriter] | None = None
        self._numbers = count()
        self._waiting: dict[int, tuple[asyncio.Future[Any], Tell]] = {}

    async def run(
        self,
        job: Callable[Concatenate[Desk, Tell, Arguments], Awaitable[Result]],
        on_news: Tell,
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Result:
        """Run one of `jobs` there. Cancelling this cancels it."""
        self._connecting = self._connecting or asyncio.create_task(self._connect())
        writer = await asyncio.shield(self._connecting)
        if writer.is_closing():
            raise CervelloError(_ENDED)
        number, answer = next(self._numbers), asyncio.get_running_loop().create_future()
        self._waiting[number] = (answer, on_news)
        _send(writer, number, job, arguments, named)
        try:
            result: Result = await answer
        except asyncio.CancelledError:
            _send(writer, number, None, (), {})
            raise
        finally:
            del self._waiting[number]
        return result

    def stop(self) -> None:
        """Give its jobs a moment to store their state and end their processes."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS if self._waiting else 0)
        self._process.kill()
        self._process.wait()

    async def _connect(self) -> asyncio.StreamWriter:
        reader, writer = await asyncio.open_connection(sock=self._socket)
        _send(writer, self._engine.renewed())
        self._listening = asyncio.create_task(self._listen(reader, writer))
        return writer

    async def _listen(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while message := await _receive(reader):
            number, kind, value = message
            answer, on_news = self._waiting.get(number, (None, None))
            if not answer or not on_news or answer.done():
                continue
            if kind == "news":
                on_news(*value)
            elif kind == "result":
                answer.set_result(value)
            else:
                answer.set_exception(CervelloError(value))
        writer.close()
        for answer, _ in self._waiting.values():
            if not answer.done():
                answer.set_exception(CervelloError(_ENDED))


async def _serve(channel: int, account: int) -> None:
    reader, writer = await asyncio.open_connection(sock=socket.socket(fileno=channel))
    if not (greeting := await _receive(reader)):
        return
    engine: Engine = greeting[0]
    engine.spend_from(SharedBudget(engine.budget.cap, account))
    engine.store.sync_lazily()
    desk, loop = Desk(engine), asyncio.get_running_loop()
    jobs: dict[int, asyncio.Task[None]] = {}

    def tell(number: int, *news: object) -> None:
        loop.call_soon_threadsafe(_send, writer, number, "news", news)

    async def answer(number: int, work: Awaitable[object]) -> None:
        try:
            ending = ("result", await work)
        except Exception as error:
            ending = ("error", explained(error))
        finally:
            del jobs[number]
        # After any news that is still on its way.
        loop.call_soon(_send, writer, number, *ending)
        loop.call_soon(tidy)

    def tidy() -> None:
        """Free a finished job's clients. What is left is mostly the SDK, which need never be searched again."""
        if not jobs:
            gc.collect()
            gc.freeze()

    while message := await _receive(reader):
        number, job, arguments, named = message
        if job:
            jobs[number] = asyncio.create_task(answer(number, job(desk, partial(tell, number), *arguments, **named)))
        elif number in jobs:
            jobs[number].cancel()
    for running in jobs.values():
        running.cancel()
    await asyncio.gather(*jobs.values(), return_exceptions=True)


if __name__ == "__main__":
    os.nice(5)
    # A thread that holds the store's write lock gets the interpreter back sooner.
    sys.setswitchinterval(0.0005)
    del os.environ[_ARENAS]
    asyncio.new_event_loop().run_until_complete(_serve(*map(int, sys.argv[1:])))
    # A thread that is still gathering context has nothing to store.
    os._exit(0)
