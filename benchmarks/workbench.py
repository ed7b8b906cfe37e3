"""The workbench in a real terminal, beside lazygit with delta and a bare Textual app.

    python -m benchmarks.workbench [small] [large] [huge] [single]

Each change has 1,000 findings (100 for `small`), and the store 100,000 labelled ones. The pre-labeler works against
a loopback server that takes 1 s a call. lazygit and delta are measured if they are on PATH.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.make_big_repo import FIRST_MARKER, LAST_MARKER, SIZES, make_repo
from benchmarks.screen_timer import Terminal
from benchmarks.stats import fill
from cervello_tui.store.database import Store

CERVELLO = str(Path(sys.executable).with_name("cervello"))
RUNS = 7
KEYS = 100
BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("BARE_APP")

Bare().run()
"""
LAZYGIT = """
disableStartupPopups: true
update: {method: never}
git:
  autoFetch: false
  pagers:
    - pager: delta --dark --paging=never
"""
#: Every line of the generated change that holds code has this.
CODE = " = "


def p95(times: list[float]) -> float:
    return sorted(times)[int(0.95 * len(times))]


class Bench:
    def __init__(self, scratch: Path, size: str, port: int) -> None:
        self.scratch, self.repo = scratch, scratch / size
        sarif = make_repo(self.repo, *SIZES[size], findings=100 if size == "small" else 1000, seed=3)
        config = scratch / f"{size}.toml"
        # `single` is one file of 4.6 MB.
        config.write_text("max_file_bytes = 16_000_000\n" if size == "single" else "")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("CERVELLO", "ANTHROPIC"))}
        self.env |= {"CERVELLO_CONFIG": str(config), "XDG_DATA_HOME": str(scratch / "data"), "CERVELLO_MODEL": "none"}
        self.env |= {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}", "ANTHROPIC_API_KEY": "none"}
        store = Store(self.repo / ".git/cervello")
        fill(store)
        store.close()
        for command in (["import", str(sarif)], ["review"]):
            subprocess.run([CERVELLO, *command], cwd=self.repo, env=self.env, check=True, capture_output=True)

    def open(self, *, busy: bool = True, **env: str) -> Terminal:
        labeler = ["--labeler", "anthropic:claude-haiku-5-5"] if busy else []
        return Terminal([CERVELLO, *labeler], cwd=self.repo, env=self.env | env)

    def bare(self) -> float:
        with Terminal([sys.executable, "-c", BARE]) as terminal:
            return terminal.wait_for("BARE_APP")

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

    def keys(self) -> dict[str, float]:
        """Label, next-finding and scroll keys in turn, each about a tenth of a second after the last."""
        with self.open() as terminal:
            terminal.wait_for(CODE)
            terminal.send("r" * 25)
            terminal.wait_for("pre-labelling")
            terminal.wait_for("◆", timeout=60)
            terminal.settle(0.3, timeout=120)
            # Labels come between the others, so that the pre-labeler always has new findings ahead.
            samples: dict[str, list[float]] = {"r": [], "J": [], "\x04": []}
            for number in range(3 * (KEYS if self.repo.name != "small" else 30)):
                key = "rJ\x04"[number % 3]
                terminal.send(key)
                samples[key].append(terminal.last_change_of(_what_keys_change))
            times = {"Scroll key, p95": p95(samples["\x04"]), "Next-finding key, p95": p95(samples["J"])}
            times["Label key, committed, p95"] = p95(samples["r"])
            self.memory = terminal.peak_rss()
            return times

    def idle(self) -> float:
        with self.open(busy=False) as terminal:
            terminal.wait_for(CODE)
            terminal.settle(3, timeout=120)
            before, start = terminal.cpu_seconds(), time.perf_counter()
            terminal.settle(10)
            self.quiet_memory = terminal.peak_rss()
            return (terminal.cpu_seconds() - before) / (time.perf_counter() - start)

    def lazygit(self) -> tuple[float, float, int]:
        """Its first screen, the last line of the commit's diff, and its peak memory."""
        (self.scratch / "lazygit.yml").write_text(LAZYGIT)
        env = self.env | {"LG_CONFIG_FILE": str(self.scratch / "lazygit.yml"), "XDG_STATE_HOME": str(self.scratch)}
        env |= {"XDG_CONFIG_HOME": str(self.scratch)}
        with Terminal(["lazygit", "log", "--screen-mode", "normal"], cwd=self.repo, env=env) as terminal:
            first = terminal.wait_for("Rework the services")
            opened = max(first, terminal.wait_for("Author:"))
            # It drops keys that come while it is starting. These waits are not counted against it.
            terminal.settle(0.5)
            terminal.send("0")
            focused = terminal.settle(0.3) or 0
            terminal.send(">")
            return opened, opened + focused + terminal.wait_for(LAST_MARKER, timeout=90), terminal.peak_rss()


def _what_keys_change(text: str) -> object:
    """The diff, the selection's number and the count of labels. The pre-labeler changes the rest by itself."""
    rows = text.split("\n")
    return rows[1], [row[:90] for row in rows[2:-4]], rows[-4][:34]


def measure(bench: Bench) -> dict[str, str]:
    def ms(seconds: float) -> str:
        return f"{seconds * 1000:,.0f} ms"

    # They take turns, so that a slow minute of the machine falls on all alike.
    launches = (bench.bare, bench.first_screen, bench.never_opened, bench.to_the_end)
    rounds = [[launch() for launch in launches] for _ in range(RUNS)]
    bare, first, new, end = map(statistics.median, zip(*rounds, strict=True))
    row = {"Bare Textual app, first screen": ms(bare)}
    for name, seconds in (("First screen", first), ("First screen, never opened", new)):
        row[name] = f"{ms(seconds)} ({seconds / bare:.1f}×)"
    row["Launch to the last line, highlighted"] = ms(end)
    row |= {name: f"{seconds * 1000:.1f} ms" for name, seconds in bench.keys().items()}
    row["Peak memory"] = f"{bench.memory >> 20} MiB"
    idle = bench.idle()
    row["Peak memory, with no model"] = f"{bench.quiet_memory >> 20} MiB"
    row["Idle, share of a core"] = f"{idle:.1%}"
    # `huge` is ten times `large`, on which it already takes many seconds and most of a gigabyte.
    if shutil.which("lazygit") and shutil.which("delta") and bench.repo.name != "huge":
        runs = [bench.lazygit() for _ in range(3)]
        first, last, memory = (statistics.median(column) for column in zip(*runs, strict=True))
        row["lazygit with delta, first screen"] = ms(first)
        row["lazygit with delta, last line"] = f"{ms(last)} ({last / end:.1f}× ours)"
        row["lazygit with delta, peak memory"] = f"{int(memory) >> 20:,} MiB ({memory / bench.memory:.1f}× ours)"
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
