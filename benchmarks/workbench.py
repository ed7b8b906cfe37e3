"""The workbench in a real terminal, beside its peers.

    python -m benchmarks.workbench [small] [large] [huge] [single] [REPOSITORY:BASE]

The last form takes a real repository's commits since BASE. Each change has 1,000 findings (100 for `small`), and
the store 100,000 labelled ones. The pre-labeler works against a loopback server that takes 1 s a call.
lazygit, delta and tig are measured if they are on PATH.
"""

import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import peers
from benchmarks.make_big_repo import FIRST_MARKER, LAST_MARKER, SIZES, make_repo
from benchmarks.real_change import copy_change
from benchmarks.screen_timer import Terminal
from benchmarks.stats import fill
from cervello_tui.store.database import Store

CERVELLO = str(Path(sys.executable).with_name("cervello"))
RUNS = 11
PRESSES = 100
KEY_NAMES = {"r": "Label key, committed", "J": "Next-finding key", "\x04": "Scroll key"}
LABELERS = {"Anthropic": "anthropic:claude-haiku-5-5", "Ollama": "ollama:tiny"}
#: The corner under the selected finding's lines, which is drawn with them.
CODE = "┗━"


def p95(times: list[float]) -> float:
    return sorted(times)[int(0.95 * len(times))]


class Bench:
    def __init__(self, scratch: Path, size: str, port: int) -> None:
        source, _, base = size.partition(":")
        self.scratch, self.repo = scratch, scratch / Path(source).resolve().name
        if base:
            sarif = copy_change(Path(source), base, self.repo, findings=1000, seed=3)
        else:
            sarif = make_repo(self.repo, *SIZES[size], findings=100 if size == "small" else 1000, seed=3)
        config = scratch / f"{self.repo.name}.toml"
        # `single` is one file of 4.6 MB.
        config.write_text("max_file_bytes = 16_000_000\n" if size == "single" else "")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("CERVELLO", "ANTHROPIC"))}
        self.env |= {"CERVELLO_CONFIG": str(config), "XDG_DATA_HOME": str(scratch / "data"), "CERVELLO_MODEL": "none"}
        self.env |= {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}", "ANTHROPIC_API_KEY": "none"}
        self.env |= {"OLLAMA_HOST": f"http://127.0.0.1:{port}"}
        store = Store(self.repo / ".git/cervello")
        fill(store)
        store.close()
        for command in (["import", str(sarif)], ["review"]):
            subprocess.run([CERVELLO, *command], cwd=self.repo, env=self.env, check=True, capture_output=True)

    def open(self, labeler: str = LABELERS["Anthropic"], **env: str) -> Terminal:
        return Terminal([CERVELLO, "--labeler", labeler], cwd=self.repo, env=self.env | env)

    def first_screen(self) -> float:
        with self.open() as terminal:
            return terminal.wait_for(CODE)

    def never_opened(self) -> float:
        with self.open(CERVELLO_STORE=tempfile.mkdtemp(dir=self.scratch)) as terminal:
            return terminal.wait_for(FIRST_MARKER)

    def to_the_end(self) -> float:
        with self.open() as terminal:
            shown = terminal.wait_for(CODE)
            terminal.send("G")
            return shown + terminal.wait_until(lambda _: len(terminal.colours(LAST_MARKER)) >= 5)

    def keys(self, labeler: str) -> tuple[dict[str, float], int]:
        """Label, next-finding and scroll keys in turn, about a tenth of a second apart. Also gives the peak memory."""
        store = Path(tempfile.mkdtemp(dir=self.scratch), "store")
        shutil.copytree(self.repo / ".git/cervello", store)
        # Otherwise the first label would wait for the whole copy to reach the disk.
        os.sync()
        with self.open(labeler, CERVELLO_STORE=str(store)) as terminal:
            terminal.wait_for(CODE)
            terminal.send("r" * 25)
            terminal.wait_for("pre-labelling")
            terminal.wait_for("◆", timeout=60)
            terminal.settle(0.3, timeout=120)
            # Labels come between the others, so that the pre-labeler always has new findings ahead.
            samples: dict[str, list[float]] = {key: [] for key in KEY_NAMES}
            for _ in range(30 if self.repo.name == "small" else PRESSES):
                for key, times in samples.items():
                    terminal.send(key)
                    times.append(terminal.last_change_of(_what_keys_change))
            return {KEY_NAMES[key]: p95(times) for key, times in samples.items()}, terminal.peak_rss()

    def idle(self) -> tuple[float, int]:
        """With no model: its share of a core, and its peak memory."""
        with self.open("none") as terminal:
            terminal.wait_for(CODE)
            terminal.settle(3, timeout=120)
            before, start = terminal.cpu_seconds(), time.perf_counter()
            terminal.settle(10)
            return (terminal.cpu_seconds() - before) / (time.perf_counter() - start), terminal.peak_rss()


def _what_keys_change(text: str) -> object:
    """The diff, the selection's number and the count of labels. The pre-labeler changes the rest by itself."""
    rows = text.split("\n")
    return rows[1], [row[:90] for row in rows[2:-4]], rows[-4][:34]


def measure(bench: Bench) -> dict[str, str]:
    def ms(seconds: float) -> str:
        return f"{seconds * 1000:,.0f} ms"

    # They take turns, so that a slow minute of the machine falls on all alike.
    launches = (peers.bare, bench.first_screen, bench.never_opened, bench.to_the_end)
    rounds = [[launch() for launch in launches] for _ in range(RUNS)]
    bare, first, new, end = map(statistics.median, zip(*rounds, strict=True))
    row = {"Bare Textual app, first screen": ms(bare)}
    for name, seconds in (("First screen", first), ("First screen, never opened", new)):
        row[name] = f"{ms(seconds)} ({seconds / bare:.1f}×)"
    row["Launch to the last line, highlighted"] = ms(end)
    (keys, memory), (_, with_ollama) = map(bench.keys, LABELERS.values())
    row |= {f"{name}, p95": f"{seconds * 1000:.1f} ms" for name, seconds in keys.items()}
    idle, with_none = bench.idle()
    for labeler, peak in (("Anthropic", memory), ("Ollama", with_ollama), ("no", with_none)):
        row[f"Peak memory, {labeler} pre-labeler"] = f"{peak >> 20} MiB"
    row["Idle, share of a core"] = f"{idle:.1%}"
    for name, visit in peers.INSTALLED.items():
        visits = [visit(bench.repo, bench.env) for _ in range(1 if bench.repo.name == "huge" else 3)]
        first, last, peak = map(statistics.median, zip(*visits, strict=True))
        row[f"{name}, first screen"] = ms(first)
        row[f"{name}, last line"] = (
            f"over {peers.PATIENCE} s" if math.isinf(last) else f"{ms(last)} ({last / end:.1f}× ours)"
        )
        row[f"{name}, peak memory"] = f"{int(peak) >> 20:,} MiB"
    return row


def main() -> None:
    sizes = sys.argv[1:] or list(SIZES)
    command = [sys.executable, "-u", "-m", "tests.support.model_server", "--delay", "1"]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
            rows = [measure(Bench(Path(scratch), size, port)) for size in sizes]
        finally:
            server.terminate()
    print(f"| Measure | {' | '.join(sizes)} |\n|---|{'---|' * len(sizes)}")
    for name in dict.fromkeys(name for row in rows for name in row):
        print(f"| {name} | {' | '.join(row.get(name, '–') for row in rows)} |")


if __name__ == "__main__":
    main()
