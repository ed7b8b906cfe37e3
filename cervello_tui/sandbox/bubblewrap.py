"""bubblewrap: whether it works here, and the flags that shut a command in."""

import shutil
import subprocess
from functools import cache

from cervello_tui.domain.text import decode, one_line

#: No network, no other process in sight, no privilege, and no way to a new user namespace or to our terminal.
ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns"),
    *("--die-with-parent", "--new-session", "--clearenv", "--cap-drop", "ALL"),
)
#: The machine as it is, for a trusted command that only needs a `--bind` laid over it. Nothing outlives the command.
TRANSPARENT = ("--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent")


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
