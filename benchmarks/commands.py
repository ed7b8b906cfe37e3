"""How quickly the commands start, and how their time and memory grow with ten times the input."""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mcp import Client, StdioServerParameters

from benchmarks.make_big_repo import make_repo

CERVELLO = [sys.executable, "-m", "cervello_tui"]
#: Files, changed lines and findings.
SMALL, ONCE, TENFOLD = (10, 500, 100), (50, 5_000, 1_000), (500, 50_000, 10_000)
STARTS = 9
REPEATS = 3
TEST = "def test_it():\n    assert 1 + 1 == 3\n"
# A child's peak memory starts at its parent's, so a tiny parent does the measuring.
METER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
mebibytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, mebibytes, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


class Bench:
    """A generated change, with its own settings and stores."""

    def __init__(self, folder: Path, size: tuple[int, int, int]) -> None:
        self.folder = folder
        self.repo = folder / "repo"
        self.sarif = make_repo(self.repo, *size)
        self.report = folder / "cost"
        self.env = os.environ | {"CERVELLO_CONFIG": str(folder / "config.toml"), "CERVELLO_MODEL": "none"}
        self.empty_store()

    def empty_store(self) -> None:
        self.env["CERVELLO_STORE"] = tempfile.mkdtemp(dir=self.folder)

    def metered(self, command: list[str]) -> list[str]:
        return [sys.executable, "-S", "-c", METER, str(self.report), *command]

    def last_cost(self) -> Cost:
        return Cost(*map(float, self.report.read_text().split()))

    def run(self, command: list[str]) -> str:
        done = subprocess.run(self.metered(command), cwd=self.repo, env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{command} exited {done.returncode}: {done.stderr}")
        return done.stdout

    def cost(self, command: list[str], repeats: int = REPEATS, *, empty_store: bool = False) -> Cost:
        costs = []
        for _ in range(repeats):
            if empty_store:
                self.empty_store()
            self.run(command)
            costs.append(self.last_cost())
        return Cost(*map(statistics.median, zip(*costs, strict=True)))

    def cervello(self, *arguments: str, repeats: int = REPEATS, empty_store: bool = False) -> Cost:
        return self.cost([*CERVELLO, *arguments], repeats, empty_store=empty_store)

    def imported_id(self) -> str:
        return str(json.loads(self.run([*CERVELLO, "import", str(self.sarif), "--format=json"]))["findings"][0]["id"])

    async def tool(self, name: str, arguments: dict[str, Any]) -> Cost:
        """The first call's time in a running server, and that server's peak memory."""
        program, *words = self.metered([*CERVELLO, "mcp"])
        async with Client(StdioServerParameters(command=program, args=words, cwd=self.repo, env=self.env)) as client:
            await client.list_tools()
            start = time.perf_counter()
            result = await client.call_tool(name, arguments)
            seconds = time.perf_counter() - start
        if result.is_error:
            raise SystemExit(f"{name} failed: {result.content}")
        return Cost(seconds, self.last_cost().mebibytes)


def starts(bench: Bench) -> Iterator[tuple[str, Cost]]:
    id = bench.imported_id()
    yield "`python -c pass`", bench.cost([sys.executable, "-c", "pass"], STARTS)
    yield "`cervello --help`", bench.cervello("--help", repeats=STARTS)
    yield "`cervello findings`", bench.cervello("findings", repeats=STARTS)
    yield "`cervello label`", bench.cervello("label", id, "real", repeats=STARTS)


def operations(bench: Bench) -> Iterator[tuple[str, Cost]]:
    labels = bench.folder / "labels.jsonl"
    yield "`review`, static checks", bench.cervello("review", empty_store=True)
    yield "`import`", bench.cervello("import", str(bench.sarif), empty_store=True)
    id = bench.imported_id()
    yield "`findings`", bench.cervello("findings")
    yield "`findings --format sarif`", bench.cervello("findings", "--format=sarif")
    yield "`explain`", bench.cervello("explain", id)
    yield "`label`", bench.cervello("label", id, "real")
    for name in ("review", "findings"):
        yield f"MCP `{name}`", asyncio.run(bench.tool(name, {}))
    for name, more in (("explain", {}), ("confirm", {}), ("dismiss", {"reason": "No"})):
        yield f"MCP `{name}`", asyncio.run(bench.tool(name, {"id": id} | more))
    yield "MCP `verify`", asyncio.run(bench.tool("verify", {"id": id, "test_source": TEST}))
    bench.run([*CERVELLO, "labels", "export", str(labels)])
    _label_all(labels)
    yield "`labels import`", bench.cervello("labels", "import", str(labels), empty_store=True)
    yield "`labels export`", bench.cervello("labels", "export", str(bench.folder / "again.jsonl"))
    yield "`stats`", bench.cervello("stats")


def _label_all(path: Path) -> None:
    """Give every finding in a label file a verdict, so that the commands that read it have work to do."""
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    for number, row in enumerate(row for row in rows if "location" in row):
        row["labels"] = [{"by": "owner@example.com", "kind": "owner", "label": ("real", "false_positive")[number % 2]}]
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def _described(size: tuple[int, int, int]) -> str:
    return "{:,} files, {:,} changed lines and {:,} findings".format(*size)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, once, tenfold = (Bench(Path(scratch, str(size[0])), size) for size in (SMALL, ONCE, TENFOLD))
        print(f"Start to exit, on {_described(SMALL)}; median of {STARTS}.\n")
        print("| Command | ms | Over bare Python, ms | Peak MiB |\n|---|--:|--:|--:|")
        costs = list(starts(small))
        for name, cost in costs:
            over = cost.seconds - costs[0][1].seconds
            print(f"| {name} | {cost.seconds * 1000:.0f} | {over * 1000:.0f} | {cost.mebibytes:.0f} |")
        print(f"\n1× is {_described(ONCE)}. Commands: median of {REPEATS}. MCP: a server's first call.\n")
        print("| Operation | 1×, ms | 10×, ms | Growth | 1×, MiB | 10×, MiB | Growth |\n|---|" + "--:|" * 6)
        for (name, low), (_, high) in zip(operations(once), operations(tenfold), strict=True):
            times = f"{low.seconds * 1000:,.0f} | {high.seconds * 1000:,.0f} | {high.seconds / low.seconds:.1f}×"
            memory = f"{low.mebibytes:.0f} | {high.mebibytes:.0f} | {high.mebibytes / low.mebibytes:.1f}×"
            print(f"| {name} | {times} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
