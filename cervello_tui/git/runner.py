"""The one place that starts git. GitPython serves as a command runner; its object layer is not thread-safe."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import decode

#: Set by git for its hooks, or by users for their own diffs. Each would point us elsewhere or reshape the output.
INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    # Repositories that we make start without the user's template. GitPython refuses `--template`, even an empty one.
    "GIT_TEMPLATE_DIR": "",
}
_SETTINGS = (
    "core.quotepath=false",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    f"core.hooksPath={os.devnull}",
    "diff.suppressBlankEmpty=false",
    "log.showSignature=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
#: The names of those settings, as `git config --list` prints them.
OVERRIDDEN = {setting.partition("=")[0].lower() for setting in _SETTINGS}


class GitError(CervelloError):
    def __init__(self, message: str, status: int = 128) -> None:
        super().__init__(message)
        self.status = status


def run_git(
    directory: Path,
    *arguments: str,
    settings: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> bytes:
    """Run any git command. For the user's repository, go through `Repository.read`, which cannot write."""
    if not directory.is_dir():
        # GitPython would quietly run in the current directory instead.
        raise GitError(f"{directory} is not a directory.")
    try:
        from git import Git
    except ImportError:
        raise GitError("git is not on PATH. Install it, then try again.") from None

    # GitPython can add variables but not remove them, so `env -u` does that.
    unset = [word for name in INHERITED if name in os.environ and name not in (env or {}) for word in ("-u", name)]
    options = [word for setting in (*_SETTINGS, *settings) for word in ("-c", setting)]
    command = [*(["env", *unset] if unset else []), "git", *options, *arguments]
    started = Git(directory).execute(
        command, istream=subprocess.PIPE, as_process=True, env=_ENVIRONMENT | {**(env or {})}
    )
    assert started.proc is not None
    output, errors = started.proc.communicate(stdin)
    if started.proc.returncode:
        raise GitError(f"git {arguments[0]}: {decode(errors).strip()}", started.proc.returncode)
    return bytes(output)


def outside_environment() -> dict[str, str]:
    """Our environment, less what would lead a program that runs elsewhere back to the repository."""
    return {name: value for name, value in os.environ.items() if name not in (*INHERITED, "PWD", "OLDPWD")}


def fixed_identity(name: str, seconds: int) -> dict[str, str]:
    """The environment for building a repository of our own, whose hashes then repeat on every machine."""
    env = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DEFAULT_HASH": "sha1"}
    for role in ("AUTHOR", "COMMITTER"):
        env[f"GIT_{role}_NAME"] = name
        env[f"GIT_{role}_EMAIL"] = f"{name.lower()}@example.com"
        env[f"GIT_{role}_DATE"] = f"{seconds} +0000"
    return env
