"""bubblewrap: whether it works here, and the flags that shut a command in."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from cervello_tui.domain.text import decode, one_line
from cervello_tui.sandbox import process
from cervello_tui.sandbox.job import Job, Limits, SandboxError

#: No network, no other process in sight, no privilege, and no way to a new user namespace or to our terminal.
ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns"),
    *("--die-with-parent", "--new-session", "--clearenv", "--cap-drop", "ALL"),
)
#: The machine as it is, for a trusted command that only needs a `--bind` laid over it. Nothing outlives the command.
TRANSPARENT = ("--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent")

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"),
    *(f"/home/linuxbrew/.linuxbrew/{name}" for name in ("Cellar", "lib", "opt")),
    *(f"/etc/{name}" for name in ("alternatives", "hosts", "ld.so.cache", "localtime", "nsswitch.conf", "ssl/certs")),
)
_TREE = ".cervello-tree"
_PAGE = os.sysconf("SC_PAGE_SIZE")
#: Fields of /proc/PID/stat, counted from the one after the program's name.
_THREADS, _RESIDENT_PAGES = 17, 21


def program() -> str | None:
    return shutil.which("bwrap")


def isolation_problem() -> str | None:
    """Why `ISOLATION` does not work here, and the cure. None where it does."""
    mounts = ("--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "--size", "4096", "--tmpfs", "/dev/shm")
    return _problem(program(), (*ISOLATION, *mounts))


def mount_problem() -> str | None:
    """Why `TRANSPARENT` does not work here, and the cure. None where it does."""
    return _problem(program(), TRANSPARENT)


@cache
def _problem(bwrap: str | None, flags: tuple[str, ...]) -> str | None:
    """Only a real run tells: kernels, containers and AppArmor each refuse in their own way."""
    if not bwrap:
        return "bubblewrap is not installed. Install it, as with `apt install bubblewrap`."
    try:
        done = subprocess.run([bwrap, *flags, "/bin/sh", "-c", ":"], env={}, input=b"", capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap does not start ({error}). Install it again."
    if not done.returncode:
        return None
    said = one_line(decode(done.stderr)) or f"exit {done.returncode}"
    if "Unknown option" in said:
        return f"bubblewrap is too old ({said}). Install 0.8 or later."
    return (
        f"bubblewrap is not allowed to run here ({said}). It needs user namespaces: "
        "on Ubuntu 24.04 or later, give it an AppArmor profile; in a container, allow them."
    )


async def run(job: Job, report: int, on_output: Callable[[bytes], object] | None) -> process.Finished:
    limits = job.limits
    # The kernel's limits are a backstop, set above the watch's, which can say what went wrong. `--as` breaks Node.
    backstop = f"--data={2 * limits.memory_bytes} --nproc={2 * limits.processes} --fsize={limits.disk_bytes} --core=0"
    start = ("/bin/sh", "-c", f'cp -R /{_TREE}/. . && exec prlimit {backstop} -- "$@"', "sh")
    variables = [word for pair in job.environment(Path("/tmp"), report).items() for word in ("--setenv", *pair)]
    with tempfile.TemporaryFile() as status:

        def facts() -> dict[str, int]:
            lines = os.pread(status.fileno(), 4096, 0).split(b"\n")[:-1]
            return {name: value for line in lines for name, value in json.loads(line).items()}

        flags = (*ISOLATION, "--hostname", "localhost", "--json-status-fd", str(status.fileno()), *variables)
        done = await process.run(
            [program() or "bwrap", *flags, *_mounts(job), "--chdir", str(job.root), *start, *job.command],
            # `--clearenv` would leave ours in /proc/1/environ.
            env={},
            timeout=limits.seconds,
            max_output=limits.output_bytes,
            on_output=on_output,
            watch=lambda _: _exceeded(facts().get("child-pid"), limits),
            pass_fds=(status.fileno(), report),
        )
        # bwrap's own failure exits 1, as a failing test does.
        if "exit-code" not in facts() and not done.timed_out and not done.stopped:
            raise SandboxError(f"The sandbox did not start ({one_line(done.output)}). Run `cervello doctor`.")
    return done


def _mounts(job: Job) -> list[str]:
    """Only sized memory is writable, so the command cannot fill a disk."""
    room = job.limits.disk_bytes
    copied = sum(file.lstat().st_size + _PAGE for file in job.tree.rglob("*"))
    sizes = {Path("/tmp"): room, Path("/dev/shm"): room, job.root: room + copied}
    mounts = {place: ["--size", str(size), "--tmpfs", str(place)] for place, size in sizes.items()}
    for place in sorted({*map(Path, _SYSTEM), *job.readable}):
        over = next((parent for parent in place.parents if parent in mounts), None)
        if place in mounts or not place.exists() or (over and over not in sizes):
            continue
        # A program finds its libraries from where it really is, so a link to one stays a link.
        linked = place in job.readable and place.is_symlink() and place.is_file()
        mounts[place] = ["--symlink", str(place.resolve())] if linked else ["--ro-bind", str(place)]
        mounts[place].append(str(place))
    return [
        *("--proc", "/proc", "--dev", "/dev", "--ro-bind", str(job.tree), f"/{_TREE}"),
        *(word for place in sorted(mounts) for word in mounts[place]),
        *("--remount-ro", "/dev", "--remount-ro", "/"),
    ]


def _exceeded(first_process: int | None, limits: Limits) -> str | None:
    """Adds up the sandbox's own /proc. The kernel caps memory only by process, and lets root fork freely."""
    root = Path(f"/proc/{first_process}/root")
    threads = pages = 0
    with suppress(OSError):
        # Until the mounts are made, this root is still ours.
        if (root / _TREE).exists():
            for entry in (root / "proc").iterdir():
                if entry.name.isdigit():
                    with suppress(OSError, IndexError):
                        fields = (entry / "stat").read_bytes().rpartition(b")")[2].split()
                        threads, pages = threads + int(fields[_THREADS]), pages + int(fields[_RESIDENT_PAGES])
    return limits.exceeded(threads, pages * _PAGE)
