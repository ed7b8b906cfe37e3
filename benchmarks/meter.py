"""Runs commands and MCP tools in a repository, apart from the user's settings, and measures their time and memory."""

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from mcp import Client, StdioServerParameters

CERVELLO = (sys.executable, "-m", "cervello_tui")
#: A command is repeated for its median, but not once its runs have taken this long.
REPEATS, PATIENCE_SECONDS = 3, 1.0
# A child's peak memory starts at its parent's, so a tiny parent does the measuring.
_METER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
mebibytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, mebibytes, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Measured(NamedTuple):
    seconds: float
    #: The peak of the largest process.
    mebibytes: float
    output: str


def median(runs: list[Measured]) -> Measured:
    seconds, mebibytes, outputs = zip(*runs, strict=True)
    return Measured(statistics.median(seconds), statistics.median(mebibytes), outputs[-1])


class Meter:
    def __init__(self, folder: Path, env: dict[str, str]) -> None:
        """Commands run in `folder/repo`, which the caller makes."""
        self.folder, self.repo, self.store = folder, folder / "repo", folder / "store"
        self._report = folder / "cost"
        self._env = {name: value for name, value in os.environ.items() if not name.startswith("CERVELLO_")} | env
        self._env |= {"CERVELLO_CONFIG": str(folder / "config.toml"), "CERVELLO_STORE": str(self.store)}
        folder.mkdir(parents=True)

    def empty_store(self) -> None:
        shutil.rmtree(self.store, ignore_errors=True)

    def run(self, *command: object, stdin: str = "", status: int = 0) -> Measured:
        words = self._metered(*command)
        done = subprocess.run(words, cwd=self.repo, env=self._env, input=stdin, capture_output=True, text=True)
        if done.returncode != status:
            raise SystemExit(f"{command} exited {done.returncode}: {done.stderr[-2000:]}")
        return Measured(*self._last_cost(), done.stdout)

    def once(self, *arguments: object, stdin: str = "", status: int = 0) -> Measured:
        return self.run(*CERVELLO, *arguments, stdin=stdin, status=status)

    def cervello(self, *arguments: object, stdin: str = "", status: int = 0) -> Measured:
        """The median of a few runs. Each finds the store as the first did, so that none reuses another's work."""
        self.store.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as before:
            shutil.copytree(self.store, before, dirs_exist_ok=True)
            runs = [self.once(*arguments, stdin=stdin, status=status)]
            while len(runs) < REPEATS and sum(run.seconds for run in runs) < PATIENCE_SECONDS:
                self.empty_store()
                shutil.copytree(before, self.store)
                runs.append(self.once(*arguments, stdin=stdin, status=status))
        return median(runs)

    def tool(self, name: str, **arguments: Any) -> Measured:
        """The first call's time in a running server, and that server's peak memory."""
        return asyncio.run(self._call(name, arguments))

    async def _call(self, name: str, arguments: dict[str, Any]) -> Measured:
        program, *words = self._metered(*CERVELLO, "mcp")
        async with Client(StdioServerParameters(command=program, args=words, cwd=self.repo, env=self._env)) as client:
            await client.list_tools()
            start = time.perf_counter()
            result = await client.call_tool(name, arguments)
            seconds = time.perf_counter() - start
        if result.is_error:
            raise SystemExit(f"{name} failed: {result.content}")
        return Measured(seconds, self._last_cost()[1], result.content[0].text)

    def _metered(self, *command: object) -> list[str]:
        return [sys.executable, "-S", "-c", _METER, str(self._report), *map(str, command)]

    def _last_cost(self) -> tuple[float, float]:
        seconds, mebibytes = map(float, self._report.read_text().split())
        return seconds, mebibytes
