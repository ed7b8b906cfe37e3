"""What a sandbox is asked to run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cervello_tui.domain.errors import CervelloError

MIB = 1 << 20


class SandboxError(CervelloError):
    """The command never started."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 60.0
    #: For all its processes together.
    memory_bytes: int = 2048 * MIB
    #: Threads count too.
    processes: int = 256
    #: For each place that it can write to.
    disk_bytes: int = 256 * MIB
    output_bytes: int = 1 << 15

    def exceeded(self, processes: int, memory_bytes: int) -> str | None:
        if processes > self.processes:
            return f"it ran more than {self.processes} processes and threads"
        if memory_bytes > self.memory_bytes:
            return f"it used more than {self.memory_bytes // MIB:,} MiB of memory"
        return None


@dataclass(frozen=True)
class Job:
    command: tuple[str, ...]
    #: The project's files. The command starts in a copy of them, which it may write to.
    tree: Path
    #: Where the project normally is. The copy stands in for it, so that an editable install finds the copy.
    root: Path
    #: What else it may read: a toolchain, and dependencies, which may lie under `root`.
    readable: tuple[Path, ...] = ()
    #: Folders to search for programs, before the system's.
    path: tuple[Path, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)

    def environment(self, temporary: Path, report: int) -> dict[str, str]:
        """The whole environment. Nothing in it comes from ours."""
        return {
            "PATH": ":".join([*map(str, self.path), "/usr/local/bin", "/usr/bin", "/bin"]),
            "HOME": str(temporary),
            "TMPDIR": str(temporary),
            "USER": "sandbox",
            "LANG": "C.UTF-8",
            "NO_COLOR": "1",
            "CERVELLO_REPORT_FD": str(report),
            **self.env,
        }
