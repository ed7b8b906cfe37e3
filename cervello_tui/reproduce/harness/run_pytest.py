"""Runs pytest in the sandbox, and reports how each test ended and which cited statements it ran.

The project's interpreter runs this file, so it imports nothing of Cervello's, and keeps to Python 3.8.
`reproduce/results.py` reads the report.
"""

from __future__ import annotations

import json
import os
import re
import sys
import threading
import traceback
from inspect import CO_OPTIMIZED
from pathlib import Path
from types import FrameType
from typing import Any, Generator  # noqa: UP035

TASK = json.loads(os.environ.pop("CERVELLO_TASK"))
REPORT = int(os.environ.pop("CERVELLO_REPORT_FD"))
ROOT = Path.cwd()
CITED, TEST = str(ROOT / TASK["cited"]), str(ROOT / TASK["test"])

# The project comes before any installed copy of it. Where the sandbox has no mounts, editable paths are moved too.
_editable = [
    str(ROOT / Path(entry).relative_to(TASK["root"]))
    for entry in sys.path
    if Path(TASK["root"]) in Path(entry).parents and "-packages" not in entry
]
sys.path[:] = [str(ROOT), str(ROOT / "src"), *sys.path[1:], *_editable, *TASK["lent"]]
os.environ["PYTHONPATH"] = os.pathsep.join(sys.path[:2])

import pytest  # noqa: E402

#: Lines of the cited file, each with whether a function was running it.
ran: set[tuple[int, bool]] = set()
_is_cited: dict[str, bool] = {}


def trace_call(frame: FrameType, event: str, argument: object) -> Any:
    name = frame.f_code.co_filename
    if name not in _is_cited:
        _is_cited[name] = os.path.realpath(name) == CITED
    return trace_line if _is_cited[name] else None


def trace_line(frame: FrameType, event: str, argument: object) -> Any:
    if event == "line":
        ran.add((frame.f_lineno, bool(frame.f_code.co_flags & CO_OPTIMIZED)))
    return trace_line


def write(**record: object) -> None:
    os.write(REPORT, json.dumps(record).encode() + b"\n")


def is_assertion(error: BaseException, frames: list[FrameType]) -> bool:
    """pytest also `fail`s a test that it cannot run, and a library may trip on an `assert` of its own."""
    if not isinstance(error, (AssertionError, pytest.fail.Exception)):
        return False
    if not any(frame.f_code.co_filename == TEST for frame in frames):
        return False
    file, module = frames[-1].f_code.co_filename, frames[-1].f_globals.get("__name__", "")
    in_project = ROOT in Path(file).parents and "-packages" not in file
    return in_project or (bool(re.search("test|mock|assert", module)) and module != "pytest_timeout")


class Reporter:
    def __init__(self) -> None:
        self.on_import: set[tuple[int, bool]] = set()

    def pytest_collection_finish(self) -> None:
        self.on_import = set(ran)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            lines = [line for line in report.longreprtext.splitlines() if line.startswith("E ")]
            message = report.longrepr[2] if isinstance(report.longrepr, tuple) else "".join(lines[-1:])[1:]
            write(name=TASK["test"], outcome="skipped" if report.skipped else "error", message=message.strip())

    def pytest_runtest_logstart(self) -> None:
        ran.clear()
        watch()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.passed and call.when != "call":
            return
        error = call.excinfo.value if call.excinfo else None
        stack = list(traceback.walk_tb(call.excinfo.tb)) if call.excinfo else []
        frames = [frame for frame, _ in stack]
        asserted = call.when == "call" and error is not None and is_assertion(error, frames)
        seen = ran | self.on_import
        write(
            name=item.nodeid.partition("::")[2],
            outcome=report.outcome if not report.failed else "assertion" if asserted else "error",
            message=f"{type(error).__name__}: {error}"[:2000] if error else "",
            ran=[
                first
                for first, last, in_function, _ in TASK["statements"]
                if any((line, in_function) in seen for line in range(first, last + 1))
            ],
            stack=[line for frame, line in stack if frame.f_code.co_filename == TEST],
            under_cited=any(frame.f_code.co_filename == CITED for frame in frames),
        )

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if exitstatus != pytest.ExitCode.INTERRUPTED:
            write(finished=True)


def watch() -> None:
    if TASK["statements"]:
        threading.settrace(trace_call)
        sys.settrace(trace_call)


if __name__ == "__main__":
    watch()
    sys.exit(pytest.main(sys.argv[1:], plugins=[Reporter()]))
