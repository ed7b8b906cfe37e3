"""Runs a command with a time-out and capped output, and leaves none of its process group behind."""

import asyncio
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from cervello_tui.domain.text import decode

_CHUNK = 1 << 16
_WATCH_SECONDS = 0.05
#: Shell code that waits until the command's group is sure to be killed with us.
GATE = "read -r _ || exit; exec </dev/null;"


@dataclass(frozen=True)
class Finished:
    #: Negative where a signal ended it, as in `subprocess`.
    exit_code: int
    #: stdout, with stderr mixed in unless it was asked for apart.
    output: str
    errors: str
    seconds: float
    timed_out: bool
    #: The middle of the output was left out.
    truncated: bool
    #: What `watch` answered, where that ended the command.
    stopped: str = ""


class _Kept:
    """The start and the end of a stream, which is where commands say what they ran and why they failed."""

    def __init__(self, limit: int, on_output: Callable[[bytes], object] | None) -> None:
        self._limit, self._on_output = limit, on_output
        self._data = bytearray()
        self.dropped = 0

    def read_from(self, pipe: int) -> bool:
        """Take what is waiting in the pipe, and say whether there was anything."""
        if chunk := os.read(pipe, _CHUNK):
            self._data += chunk
            if (excess := len(self._data) - self._limit) > 0:
                del self._data[self._limit // 4 : self._limit // 4 + excess]
                self.dropped += excess
            if self._on_output:
                self._on_output(chunk)
        return bool(chunk)

    def text(self) -> str:
        if not self.dropped:
            return decode(bytes(self._data))
        # The lines at the cut go too: half of a key would get past the masking.
        head = self._data[: self._limit // 4].rpartition(b"\n")[0]
        tail = self._data[self._limit // 4 :].partition(b"\n")[2]
        missing = self.dropped + len(self._data) - len(head) - len(tail)
        return decode(bytes(head + f"\n[{missing:,} bytes left out]\n".encode() + tail))


async def run(
    command: Sequence[str],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float | None = None,
    max_output: int = 1 << 16,
    errors_apart: bool = False,
    on_output: Callable[[bytes], object] | None = None,
    watch: Callable[[int], str | None] | None = None,
    pass_fds: Sequence[int] = (),
    gated: bool = False,
) -> Finished:
    """Run a command in a session of its own. `env` replaces ours. Raises `OSError` where it cannot start.

    Its group is killed when it exits, when time runs out, when this task is cancelled, and when we die.
    `on_output` sees every chunk as it arrives. `watch` is polled with the pid, and ends the command by giving a reason.
    A `gated` command starts with `GATE`, so it does nothing if we are killed in the moment that it starts.
    """
    started = time.monotonic()
    output, errors = _Kept(max_output, on_output), _Kept(max_output, None)
    with ExitStack() as stack:
        last_will = stack.enter_context(_if_we_die('kill -s KILL -- "-$subject"'))
        source = stack.enter_context(tempfile.TemporaryFile())
        source.write(stdin)
        source.seek(0)
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE if gated else source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if errors_apart else subprocess.STDOUT,
            pass_fds=pass_fds,
            start_new_session=True,
        )
        stack.enter_context(process)
        try:
            last_will(str(process.pid))
            if process.stdin:
                with suppress(BrokenPipeError):
                    os.write(process.stdin.fileno(), b"\n")
            for pipe, kept in ((process.stdout, output), (process.stderr, errors)):
                if pipe:
                    stack.enter_context(_reading(pipe, kept))
            timed_out, stopped = await _wait(process, timeout, watch)
        finally:
            # macOS answers EPERM for a group that holds only zombies.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    seconds = time.monotonic() - started
    return Finished(process.returncode, output.text(), errors.text(), seconds, timed_out, bool(output.dropped), stopped)


@contextmanager
def scratch_directory() -> Iterator[Path]:
    """A private temporary directory, which goes even if we are killed."""
    prefix = f"cervello-{os.urandom(6).hex()}-"
    with _if_we_die('sleep 1; chmod -R u+rwX "$subject"*; rm -rf "$subject"*') as last_will:
        # It is named before it exists, so no moment is left in which a kill would strand it.
        last_will(str(Path(tempfile.gettempdir(), prefix)))
        with tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as directory:
            yield Path(directory).resolve()


async def _wait(
    process: "subprocess.Popen[bytes]", timeout: float | None, watch: Callable[[int], str | None] | None
) -> tuple[bool, str]:
    """Waits for the process, not for its pipes, which a child that it left running may hold open."""
    loop = asyncio.get_running_loop()
    exited = asyncio.Event()

    def wait() -> None:
        process.wait()
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(exited.set)

    # Not the loop's pool of threads, which is smaller than the number of commands that may run at once.
    threading.Thread(target=wait, daemon=True).start()
    try:
        async with asyncio.timeout(timeout):
            while watch and not exited.is_set():
                if reason := watch(process.pid):
                    return False, reason
                with suppress(TimeoutError):
                    async with asyncio.timeout(_WATCH_SECONDS):
                        await exited.wait()
            await exited.wait()
    except TimeoutError:
        return process.returncode is None, ""
    return False, ""


@contextmanager
def _reading(pipe: IO[bytes], kept: _Kept) -> Iterator[None]:
    loop, descriptor = asyncio.get_running_loop(), pipe.fileno()
    os.set_blocking(descriptor, False)
    loop.add_reader(descriptor, lambda: kept.read_from(descriptor) or loop.remove_reader(descriptor))
    try:
        yield
    finally:
        loop.remove_reader(descriptor)
    # A pipe holds at most 1 MiB. Any more would come from a process that left the group.
    with suppress(BlockingIOError):
        for _ in range((1 << 20) // _CHUNK):
            if not kept.read_from(descriptor):
                break


@contextmanager
def _if_we_die(script: str) -> Iterator[Callable[[str], object]]:
    """A shell that runs `script` once our end of its pipe closes, as it does even on SIGKILL.

    Gives the function that sets `$subject`.
    """
    with subprocess.Popen(
        ["/bin/sh", "-c", f"IFS= read -r subject || exit; read -r _; {script}"],
        bufsize=0,
        cwd="/",
        env={"PATH": os.defpath},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:
        assert shell.stdin is not None
        pipe = shell.stdin
        try:
            yield lambda subject: pipe.write(os.fsencode(subject) + b"\n")
        finally:
            shell.kill()
