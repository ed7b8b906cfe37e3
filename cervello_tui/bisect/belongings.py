"""What a candidate needs that no commit holds: installed dependencies, and files that are not committed yet."""

import hashlib
import os
import shlex
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cervello_tui.domain.bisection import Plan
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.generated import VERSION_FILES
from cervello_tui.domain.text import count, digest
from cervello_tui.git.repository import Repository

#: New files are copied for every run, so only this much is carried without being named.
MAX_NEW_FILES = 2000
MAX_NEW_BYTES = 64 << 20
_DEPENDENCY_NAMES = ("node_modules", ".venv", ".pixi", ".direnv", "vendor")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx", ".rb", ".go", ".rs")


@dataclass(frozen=True)
class Belongings:
    """Paths are from the root of the working tree."""

    root: Path
    dependencies: tuple[Path, ...]
    #: Carried only into candidates that have no such file, as they would stay in place under `git bisect`.
    new: tuple[Path, ...]
    #: Named with `--with`: these replace the candidate's own.
    forced: tuple[Path, ...]
    #: Changes when the user edits the test, after which old observations no longer count.
    fingerprint: str
    notices: tuple[str, ...]

    def snapshot(self, directory: Path) -> None:
        """Copy the files aside once, so that every candidate gets the same ones while the owner keeps editing."""
        for path in (*self.new, *self.forced):
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            # A container may have left a file that the owner cannot read. Their command could not either.
            with suppress(FileNotFoundError, PermissionError):
                # Their old times stay, so that `make` takes no stray object file for newer than its source.
                shutil.copy2(self.root / path, directory / path, follow_symlinks=path in self.forced)

    def carry(self, snapshot: Path, tree: Path) -> None:
        for path in self.forced:
            if is_inside(tree, path) and not (tree / path).is_dir():
                (tree / path).unlink(missing_ok=True)
        for path in (*self.forced, *self.new):
            if os.path.lexists(snapshot / path) and make_room(tree, path):
                shutil.copy2(snapshot / path, tree / path, follow_symlinks=False)


def is_inside(tree: Path, path: Path) -> bool:
    """A candidate's own symbolic link could lead a write anywhere."""
    return Path(os.path.realpath((tree / path).parent)).is_relative_to(tree)


def make_room(tree: Path, path: Path) -> bool:
    """Make the path's folders, and say whether it is free."""
    if os.path.lexists(tree / path) or not is_inside(tree, path):
        return False
    try:
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        return False
    return True


def find(repo: Repository, plan: Plan) -> Belongings:
    root = repo.root
    outside_git = set(_paths(repo.read("ls-files", "-z", "--others", "--directory")))
    dependencies = sorted(path for path in outside_git if _is_dependency(root / path))

    def own_files(paths: Iterable[Path]) -> list[Path]:
        return [path for path in paths if _is_own_file(root, path, dependencies)]

    forced = own_files(file for name in plan.carry for file in _files_under(root, name))
    unsaved = _unsaved(repo)
    named = _named_files(root / plan.directory, plan.command)
    # A file that the command names is carried even if git ignores it, and whatever its size.
    inside = [path.relative_to(root) for path in named if path.is_relative_to(root)]
    asked_for = own_files(path for path in inside if path in unsaved or outside_git & {path, *path.parents})
    fitting, too_much = _within_limits(root, own_files(unsaved))
    generated = own_files(path for path in outside_git if path.name in VERSION_FILES)
    new = tuple(sorted({*asked_for, *fitting, *generated} - {*forced}))

    notices = []
    if left_out := sorted({*too_much} - {*new, *forced}):
        amount = count(len(left_out), "untracked file")
        notices.append(f"Too much to copy for each run: {amount}, such as {left_out[0]}. Name any needed with --with.")
    tests = [*(root / path for path in asked_for), *(path for path in named if not path.is_relative_to(root))]
    scripts = [path for path in tests if path.suffix in _SCRIPT_SUFFIXES or os.access(path, os.X_OK)]
    fingerprint = digest([_hash(path) for path in (*scripts, *(root / path for path in forced))])
    return Belongings(root, tuple(dependencies), new, tuple(forced), fingerprint, tuple(notices))


def _unsaved(repo: Repository) -> list[Path]:
    """Untracked and newly staged files, less the ignored ones."""
    paths = _paths(repo.read("ls-files", "-z", "--others", "--exclude-standard"))
    if repo.find_commit("HEAD"):
        paths += _paths(repo.read("diff-index", "-z", "--cached", "--name-only", "--diff-filter=A", "HEAD"))
    return paths


def _is_own_file(root: Path, path: Path, dependencies: list[Path]) -> bool:
    is_file = (root / path).is_file() or (root / path).is_symlink()
    return is_file and {path, *path.parents}.isdisjoint(dependencies) and "__pycache__" not in path.parts


def _paths(listed: bytes) -> list[Path]:
    return [Path(os.fsdecode(name)) for name in listed.split(b"\0") if name]


def _is_dependency(path: Path) -> bool:
    """Unlike Path's, these tests do not raise for a folder that cannot be read."""
    by_name = path.name in _DEPENDENCY_NAMES or path.suffix == ".egg-info"
    return os.path.isdir(path) and (by_name or any(os.path.exists(path / mark) for mark in _ENVIRONMENT_MARKS))  # noqa: PTH110, PTH112


def _files_under(root: Path, name: str) -> list[Path]:
    path = Path(os.path.normpath(root / name))
    if root not in path.parents or ".git" in path.relative_to(root).parts:
        raise CervelloError(f"{name} cannot be carried: name a file or folder inside the working tree.")
    if not path.exists():
        raise CervelloError(f"{name} cannot be carried: the working tree has no such file.")
    if not os.access(path, os.R_OK):
        raise CervelloError(f"{name} cannot be carried: you have no permission to read it.")
    return [file.relative_to(root) for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]


def _named_files(directory: Path, command: Iterable[str]) -> list[Path]:
    """The files that a command names, also inside a shell line or as `file.py::test`."""
    words = list(command)
    for word in command:
        with suppress(ValueError):
            words += shlex.split(word)
    paths = (Path(os.path.normpath(directory / word.partition("::")[0])) for word in words)
    # Unlike Path's, this test does not raise for a word that is too long to be a name.
    return [path for path in dict.fromkeys(paths) if os.path.isfile(path)]  # noqa: PTH113


def _within_limits(root: Path, paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """Those that fit and those that do not. The newest go first: the test was written a moment ago."""
    facts = {path: (root / path).lstat() for path in paths}
    fitting: list[Path] = []
    left_out, room = [], MAX_NEW_BYTES
    for path in sorted(paths, key=lambda path: -facts[path].st_mtime):
        if len(fitting) < MAX_NEW_FILES and facts[path].st_size <= room:
            fitting.append(path)
            room -= facts[path].st_size
        else:
            left_out.append(path)
    return fitting, left_out


def _hash(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
