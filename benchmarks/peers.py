"""What the workbench is measured beside: a bare Textual app, lazygit with delta, and tig."""

import math
import shutil
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from benchmarks.make_big_repo import FIRST_MARKER, LAST_MARKER, TITLE
from benchmarks.screen_timer import Terminal

#: How long a peer gets to reach the last line.
PATIENCE = 60
_BARE = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("BARE_APP")

Bare().run()
"""
_LAZYGIT = """
disableStartupPopups: true
update: {method: never}
git:
  autoFetch: false
  pagers:
    - pager: delta --dark --paging=never
"""


class Visit(NamedTuple):
    """Seconds from the launch, and bytes."""

    first_screen: float
    #: Infinite where it was not reached within `PATIENCE`.
    last_line: float
    memory: int


def bare() -> float:
    with Terminal([sys.executable, "-c", _BARE]) as terminal:
        return terminal.wait_for("BARE_APP")


def lazygit(repo: Path, env: Mapping[str, str]) -> Visit:
    settings = repo.with_name("lazygit.yml")
    settings.write_text(_LAZYGIT)
    apart = dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME"), str(repo.parent))
    command = ["lazygit", "log", "--screen-mode", "normal"]
    with Terminal(command, cwd=repo, env={**env, **apart, "LG_CONFIG_FILE": str(settings)}) as terminal:
        opened = max(terminal.wait_for(TITLE), terminal.wait_for("Author:"))
        # It drops keys that come while it is starting. These waits are not counted against it.
        terminal.settle(0.5)
        terminal.send("0")
        focused = terminal.settle(0.3) or 0
        terminal.send(">")
        try:
            last_line = opened + focused + terminal.wait_for(LAST_MARKER, timeout=PATIENCE)
        except TimeoutError:
            last_line = math.inf
        return Visit(opened, last_line, terminal.peak_rss())


def tig(repo: Path, env: Mapping[str, str]) -> Visit:
    with Terminal(["sh", "-c", "git show | tig"], cwd=repo, env=env) as terminal:
        opened, shown = terminal.wait_for(FIRST_MARKER), time.perf_counter()
        # Its End key goes only as far as it has read.
        while LAST_MARKER not in terminal.text() and time.perf_counter() < shown + PATIENCE:
            terminal.send("\x1bOF")
            with suppress(TimeoutError):
                terminal.wait_for(LAST_MARKER, timeout=0.02)
        last_line = opened + time.perf_counter() - shown if LAST_MARKER in terminal.text() else math.inf
        return Visit(opened, last_line, terminal.peak_rss())


#: Those that are on PATH.
INSTALLED = {
    name: visit
    for name, visit, programs in (("lazygit with delta", lazygit, ("lazygit", "delta")), ("tig", tig, ("tig",)))
    if all(map(shutil.which, programs))
}
