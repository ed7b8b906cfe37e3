"""macOS's `sandbox-exec`. It has no mounts, so the project's copy lies in a scratch directory."""

import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from cervello_tui.domain.text import decode, one_line
from cervello_tui.sandbox import process
from cervello_tui.sandbox.job import Job, Limits, SandboxError

PROGRAM = "/usr/bin/sandbox-exec"
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"),
    *("/Library/Frameworks", "/Library/Developer/CommandLineTools", "/nix/store"),
    *(f"/opt/homebrew/{name}" for name in ("Cellar", "lib", "opt", "etc/openssl@3")),
    *("/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select", "/private/etc/hosts"),
)
# Not every sysctl: `kern.procargs2` gives other processes' environments.
_RULES = """(version 1)
(deny default)
(allow process-exec process-fork file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.version" "kern.usrstack64" "kern.maxfilesperproc"))
(allow file-read* (literal "/" "/dev/null" "/dev/zero" "/dev/random" "/dev/urandom") (subpath "/dev/fd"))
(allow file-write-data (literal "/dev/null"))
(allow file-read* file-write* (subpath (param "SCRATCH")))
"""


def prefix(scratch: Path, readable: Sequence[Path]) -> list[str]:
    """What goes before a command. Paths are passed as parameters, so that none can be read as a rule."""
    places = [*map(Path, _SYSTEM), *(place.resolve() for place in readable)]
    rules = "".join(f'(allow file-read* (subpath (param "READ{index}")))\n' for index in range(len(places)))
    values = [f"SCRATCH={scratch}", *(f"READ{index}={place}" for index, place in enumerate(places))]
    return [PROGRAM, "-p", _RULES + rules, *(word for value in values for word in ("-D", value))]


def isolation_problem() -> str | None:
    try:
        with process.scratch_directory() as scratch:
            command = [*prefix(scratch, ()), "/bin/sh", "-c", ":"]
            done = subprocess.run(command, cwd=scratch, env={}, input=b"", capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"sandbox-exec does not start ({error}). Verify on Linux, with bubblewrap."
    if done.returncode:
        return f"sandbox-exec refused to run ({one_line(decode(done.stderr))}). It cannot run inside another sandbox."
    return None


async def run(job: Job, report: int, on_output: Callable[[bytes], object] | None) -> process.Finished:
    limits = job.limits
    with process.scratch_directory() as scratch:
        copy, temporary = shutil.copytree(job.tree, scratch / "project"), scratch / "tmp"
        temporary.mkdir()
        for place in job.readable:
            # Node looks for dependencies beside the code.
            if place.name == "node_modules" and place.is_relative_to(job.root):
                (copy / place.relative_to(job.root)).symlink_to(place)
        start = ("/bin/sh", "-c", f'ulimit -c 0 && ulimit -f {limits.disk_bytes // 1024} && exec "$@"', "sh")
        done = await process.run(
            [*prefix(scratch, job.readable), *start, *job.command],
            cwd=copy,
            env=job.environment(temporary, report),
            timeout=limits.seconds,
            max_output=limits.output_bytes,
            on_output=on_output,
            watch=lambda group: _exceeded(group, limits),
            pass_fds=(report,),
        )
    if done.exit_code and done.output.startswith("sandbox-exec:"):
        raise SandboxError(f"The sandbox did not start ({one_line(done.output)}). Run `cervello doctor`.")
    return done


def _exceeded(group: int, limits: Limits) -> str | None:
    listed = subprocess.run(["ps", "-A", "-o", "pgid=", "-o", "rss="], capture_output=True).stdout
    kilobytes = [int(size) for owner, size in map(bytes.split, listed.splitlines()) if int(owner) == group]
    return limits.exceeded(len(kilobytes), sum(kilobytes) * 1024)
