"""Runs untrusted code in this platform's sandbox, or not at all."""

import sys
import tempfile
from collections.abc import Callable

from cervello_tui.sandbox import bubblewrap, seatbelt
from cervello_tui.sandbox.job import MIB, Job, SandboxError
from cervello_tui.sandbox.process import Finished

_ON_MAC = sys.platform == "darwin"
NAME = "sandbox-exec" if _ON_MAC else "bubblewrap"
_MAX_REPORT_BYTES = 8 * MIB


def problem() -> str | None:
    """Why there is no sandbox here, and the cure. None where there is one."""
    return seatbelt.isolation_problem() if _ON_MAC else bubblewrap.isolation_problem()


async def run(job: Job, on_output: Callable[[bytes], object] | None = None) -> tuple[Finished, bytes]:
    """How it ended, and what it wrote to the descriptor `$CERVELLO_REPORT_FD`, its one way out besides output."""
    if reason := problem():
        raise SandboxError(reason)
    with tempfile.TemporaryFile() as report:
        done = await (seatbelt.run if _ON_MAC else bubblewrap.run)(job, report.fileno(), on_output)
        report.seek(0)
        return done, report.read(_MAX_REPORT_BYTES)
