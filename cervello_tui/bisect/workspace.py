"""Where candidates are laid out, and how a command is made to see one in place of the working tree."""

import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cervello_tui.bisect.belongings import Belongings, make_room
from cervello_tui.bisect.redirecting import redirect_copy, redirected
from cervello_tui.domain.bisection import Plan, Result, result_of
from cervello_tui.domain.errors import CervelloError
from cervello_tui.git.repository import Repository
from cervello_tui.git.runner import INHERITED
from cervello_tui.git.scratch import Clones
from cervello_tui.sandbox import bubblewrap, process

#: A shared place for compiled files would serve one commit's code to the next.
_UNSET = (*INHERITED, "PYTHONPYCACHEPREFIX", "OLDPWD")
_SEALED = (
    *("--unshare-net", "--unshare-ipc", "--ro-bind", "/", "/"),
    *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/run"),
)


class Candidate(NamedTuple):
    """One commit, checked out for one worker."""

    tree: Path
    worker: int
    #: The owner's dependency folders that this commit does not bring itself.
    dependencies: tuple[Path, ...]
    #: Its run must share no file or socket with any other.
    sealed: bool


class Tried(NamedTuple):
    result: Result
    exit_code: int | None
    output: str


class Workspace:
    """With mounts, the candidate is laid over the repository's own path. Without, it is a plain clone elsewhere."""

    def __init__(self, repo: Repository, plan: Plan, belongings: Belongings, scratch: Path, *, mounts: bool) -> None:
        self._repo, self._plan, self._belongings = repo, plan, belongings
        self._scratch, self._mounts = scratch, mounts
        self._clones = Clones(repo, scratch)
        self._copying = threading.Lock()
        belongings.snapshot(scratch / "carried")
        self._overlays = mounts and _overlays_work([repo.root / path for path in belongings.dependencies])

    @contextmanager
    def candidate(self, commit: str, worker: int, *, sealed: bool) -> Iterator[Candidate]:
        """Entering and leaving both block."""
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as directory:
            tree = Path(directory, self._repo.root.name)
            self._clones.check_out(commit, tree)
            self._belongings.carry(self._scratch / "carried", tree)
            (tree / self._plan.directory).mkdir(parents=True, exist_ok=True)
            dependencies = tuple(path for path in self._belongings.dependencies if make_room(tree, path))
            if not self._mounts:
                for path in dependencies:
                    self._lend_copy(path, tree)
            yield Candidate(tree, worker, dependencies, sealed)

    async def run(self, candidate: Candidate, on_output: Callable[[bytes], object]) -> Tried:
        root, tree = self._repo.root, candidate.tree
        directory = (root if self._mounts else tree) / self._plan.directory
        env = {name: value for name, value in os.environ.items() if name not in _UNSET}
        env |= {"PWD": str(directory), "CERVELLO_BISECT_WORKER": str(candidate.worker), "PYTHONUNBUFFERED": "1"}
        # Each worker counts process ids from 1. Using up a few keeps names like /tmp/out.$$ apart.
        script = process.GATE + "(:);" * candidate.worker + '"$@"; exit $?'
        shell = ["/bin/sh", "-c", script, "sh", *self._plan.command]
        if self._mounts:
            shell = ["bwrap", *self._mount_flags(candidate), "--chdir", str(directory), "--", *shell]
        else:
            # A command that does reach the owner's tree must not leave compiled files in it.
            env["PYTHONDONTWRITEBYTECODE"] = "1"
            env |= redirected(env, self._plan.command, root, tree)
        cwd, timeout = tree / self._plan.directory, self._plan.timeout
        done = await process.run(shell, cwd=cwd, env=env, timeout=timeout, on_output=on_output, gated=True)
        if self._mounts and not candidate.sealed and done.exit_code == 1 and done.output.startswith("bwrap: "):
            # It exits 1, as a failing test does.
            raise CervelloError(f"The candidate could not be mounted ({done.output.strip()}). Try --no-mounts.")
        exit_code = None if done.timed_out else done.exit_code
        return Tried(result_of(exit_code), exit_code, done.output)

    def _mount_flags(self, candidate: Candidate) -> list[str]:
        root, shared = self._repo.root, self._repo.common_dir
        flags: list[str | Path] = [*bubblewrap.TRANSPARENT]
        if candidate.sealed:
            temporary = self._scratch.parent
            flags += [*_SEALED, *_shielded(temporary, overlay=_overlays_work([temporary]))]
        if not shared.is_relative_to(root):
            flags += ["--ro-bind", shared, shared]
        flags += ["--bind", candidate.tree, root, "--ro-bind", self._clones.objects, self._clones.objects_alias]
        for path in candidate.dependencies:
            flags += _shielded(root / path, overlay=self._overlays)
        return list(map(str, flags))

    def _lend_copy(self, path: Path, tree: Path) -> None:
        """The folder is copied once, and each candidate gets links to that copy's files."""
        owners, copy = self._repo.root / path, self._scratch / "dependencies" / path
        with self._copying:
            if not copy.exists():
                shutil.copytree(owners, copy, symlinks=True)
        shutil.copytree(copy, tree / path, symlinks=True, copy_function=os.link)
        redirect_copy(tree / path, self._repo.root, tree)


def _shielded(folder: Path, *, overlay: bool) -> list[str]:
    """An overlay takes the writes of tools that keep a cache there, and forgets them."""
    source = str(folder.resolve())
    return ["--overlay-src", source, "--tmp-overlay", str(folder)] if overlay else ["--ro-bind", source, str(folder)]


def _overlays_work(folders: list[Path]) -> bool:
    """They need bubblewrap 0.11, and a file system that allows them."""
    flags = [flag for folder in folders for flag in _shielded(folder.resolve(), overlay=True)]
    command = ["bwrap", *bubblewrap.TRANSPARENT, *flags, "/bin/sh", "-c", ":"]
    return bool(folders) and not subprocess.run(command, input=b"", capture_output=True).returncode
