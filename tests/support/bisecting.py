"""A repository with a regression, and ways to bisect it."""

import asyncio
import hashlib
import subprocess
import time
from pathlib import Path

from cervello_tui.domain.bisection import Plan
from cervello_tui.engine.bisect import bisecting, watching
from tests.support.histories import build, line

CULPRIT = 13
CHECK = "grep -q 'RATE = 1' shop.py"


def regression(project, length=20, more=lambda _: {}):
    """Commit 0 is tagged v1. `shop.py` changes at the culprit without changing its size."""

    def files(number):
        return {"shop.py": f"RATE = {1 + (number >= CULPRIT)}\n", "number": f"{number}\n"} | more(number)

    ids = build(project.root, line(length), files)
    project.git("tag", "v1", ids[0])
    return ids


def bisect(project, *command, jobs=4, good="v1", **options):
    """Bisect in this process. One word is a shell line."""
    engine = project.engine()
    command = command if len(command) > 1 else ("sh", "-c", *command)
    bisection = bisecting.begin(engine, Plan(good, "HEAD", tuple(map(str, command)), jobs, **options))
    asyncio.run(bisecting.run(engine, bisection))
    return watching.Watcher(engine, bisection).look()


def every_byte(root):
    """The whole repository but our store."""
    paths = [path for path in root.rglob("*") if "cervello" not in path.relative_to(root).parts]
    return {path: path.is_file() and hashlib.sha256(path.read_bytes()).digest() for path in paths}


def processes_with(marker):
    """The command lines that hold this text."""
    listed = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True, check=True).stdout
    return [row for row in listed.splitlines() if str(marker) in row]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


def scratch_in(folder: Path, monkeypatch):
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", None)
    return folder
