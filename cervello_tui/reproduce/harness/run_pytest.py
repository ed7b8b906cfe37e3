"""Runs pytest in the sandbox, and reports how each test ended and which cited statements it ran.

The project's interpreter runs this file, so it imports nothing of Cervello's, and keeps to Python 3.8.
`reproduce/results.py` reads the report.
"""

from __future__ import annotations

import gc
import json
import os
import re
import runpy
import sys
import traceback
from pathlib import Path
from types import FrameType
from typing import Any, Generator  # noqa: UP035

TASK = json.loads(os.environ.pop("CERVELLO_TASK"))
REPORT = int(os.environ.pop("CERVELLO_REPORT_FD"))
ROOT = Path.cwd()
CITED, TEST = str(ROOT / TASK["cited"]), str(ROOT / TASK["test"])
LOG = Path(os.environ["TMPDIR"], "cervello-ran")

# The project comes before any installed copy of it. Where the sandbox has no mounts, editable paths are moved too.
_editable = [
    str(ROOT / Path(entry).relative_to(TASK["root"]))
    for entry in sys.path
    if Path(TASK["root"]) in Path(entry).parents and "-packages" not in entry
]
_projects = [
    folder
    for folder in Path(CITED).parents
    if ROOT in folder.parents and any((folder / name).exists() for name in ("pyproject.toml", "setup.py"))
]
_importable = [str(place) for folder in (ROOT, *_projects) for place in (folder, folder / "src")]
_CHILDREN = str(Path(__file__).with_name("children"))
sys.path[:] = [*_importable, *sys.path[1:], *_editable, *TASK["lent"]]
os.environ["PYTHONPATH"] = os.pathsep.join([*_importable, _CHILDREN])
os.environ["CERVELLO_TRACE"] = json.dumps([CITED if TASK["statements"] else "", os.getpid(), str(LOG)])

import pytest  # noqa: E402

# pytest collects garbage several times as it ends, and need not look through itself.
if hasattr(gc, "freeze"):
    gc.freeze()
tracer = runpy.run_path(str(Path(_CHILDREN, "sitecustomize.py")))["tracer"]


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
        #: What each fixture that outlives a test ran. It counts for every test that uses the fixture.
        self.in_fixture: dict[str, set[tuple[int, bool]]] = {}

    def pytest_configure(self, config: pytest.Config) -> None:
        """A project may collect its tests in another way, but a reproduction is written plainly."""
        config.addinivalue_line("python_functions", "test")

    def pytest_collection_finish(self) -> None:
        self.on_import = tracer.seen()

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            lines = re.findall(r"(?m)^E   (\S.*)", report.longreprtext)
            message = report.longrepr[2] if isinstance(report.longrepr, tuple) else "".join(lines[-1:])
            if message.startswith(("assert ", "AssertionError")):
                message = f"The file stopped while it was imported. Assert inside a `def test_...`. {message}"
            write(name=TASK["test"], outcome="skipped" if report.skipped else "error", message=message.strip())

    def pytest_runtest_logstart(self) -> None:
        tracer.restart()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        before = tracer.seen()
        yield
        if fixturedef.scope != "function":
            self.in_fixture[fixturedef.argname] = tracer.seen() - before

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.passed and call.when != "call":
            return
        error = call.excinfo.value if call.excinfo else None
        stack = list(traceback.walk_tb(call.excinfo.tb)) if call.excinfo else []
        frames = [frame for frame, _ in stack]
        asserted = call.when == "call" and error is not None and is_assertion(error, frames)
        shared = (self.in_fixture.get(name, ()) for name in getattr(item, "fixturenames", ()))
        seen = tracer.seen().union(self.on_import, *shared)
        said = f"{type(error).__name__}: {error}"[:2000] if error else ""
        write(
            name=item.nodeid.partition("::")[2],
            outcome=report.outcome if not report.failed else "assertion" if asserted else "error",
            message="It is marked as expected to fail. Remove the `xfail`." if hasattr(report, "wasxfail") else said,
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


if __name__ == "__main__":
    sys.exit(pytest.main(sys.argv[1:], plugins=[Reporter()]))
