"""Turns the paths that tools write, here or on another machine, into the repository's own."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

MAX_PATH = 4096
_MAX_FOLDERS = 100

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z][A-Za-z0-9+.-]*:[/\\]")
_SCHEME_AND_HOST = re.compile(r"(?i)^(?:file:(?://(?![a-z]:)[^/]*)?|https?://[^/]*)")
_DRIVE = re.compile(r"^/*([A-Za-z]):(?=/)")
#: What lies below one of these is a dependency's file, even where one of ours has the same name.
_DEPENDENCIES = re.compile(r"/(?:site-packages|dist-packages|node_modules|vendor|\.cargo|pkg/mod|usr/(?:lib|include))/")


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(path))


class Paths:
    """Resolves the paths of one file together, since they tell where the tool's checkout was."""

    def __init__(self, cited: Iterable[str], known: Collection[str], root: Path, directory: Path) -> None:
        self._known = known
        self._root = root
        plain = {_plain(path) for path in cited if _could_exist(path)}
        #: Folders elsewhere that are read as this repository's root.
        self.foreign_roots: set[str] = set()
        self._roots = {folder for path in plain if (folder := self._root_of(path)) is not None}
        # Relative paths start at the root, unless more of them exist from the folder where the import was run.
        here = directory.relative_to(root).as_posix() if directory.is_relative_to(root) else "."
        self._start = max((".", here), key=lambda start: sum(_joined(start, path) in known for path in plain))

    def resolve(self, cited: str) -> str | None:
        """The path from the root, whether or not a file is there. None where it leads outside."""
        if not _could_exist(cited):
            return None
        if cited in self._known and self._start == ".":
            return cited
        path = _plain(cited)
        if path.startswith("/"):
            if (inside := self._inside(path)) is not None:
                return self._spelled(inside)
            folder = next((path[:end] for end in _slashes(path) if path[:end] in self._roots), None)
            if folder is None or _DEPENDENCIES.search(folder + "/"):
                return None
            self.foreign_roots.add(folder + "/")
            return self._spelled(path[len(folder) + 1 :], on_windows=bool(_DRIVE.match(path)))
        path = _joined(self._start, path)
        return None if path.partition("/")[0] == ".." else self._spelled(path, on_windows="\\" in cited)

    def _inside(self, path: str) -> str | None:
        """The path from the root, for an absolute path into this checkout, even through a symbolic link."""
        root = f"{self._root.as_posix().rstrip('/')}/"
        if not path.startswith(root) and "\0" not in path:
            folder, name = posixpath.split(path)
            path = posixpath.join(os.path.realpath(folder), name)
        return path.removeprefix(root) if path.startswith(root) else None

    def _root_of(self, path: str) -> str | None:
        """The shortest start of a foreign path whose remainder is one of our files."""
        if not path.startswith("/") or self._inside(path) is not None:
            return None
        on_windows = bool(_DRIVE.match(path))
        ends = (end for end in _slashes(path) if self._spelled(path[end + 1 :], on_windows) in self._known)
        return next((path[:end] for end in ends), None)

    def _spelled(self, path: str, on_windows: bool = False) -> str:
        """The path as git has it. macOS may decompose accents, and Windows ignores letter case."""
        if path in self._known:
            return path
        if (composed := unicodedata.normalize("NFC", path)) in self._known:
            return composed
        return self._folded.get(composed.casefold(), path) if on_windows else path

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {path.casefold(): path for path in self._known}


def _could_exist(path: str) -> bool:
    return len(path) <= MAX_PATH and path.count("/") + path.count("\\") <= _MAX_FOLDERS


def _plain(path: str) -> str:
    """With forward slashes and no scheme. Every absolute path starts with one slash."""
    path = _DRIVE.sub(lambda drive: f"/{drive[1].upper()}:", _SCHEME_AND_HOST.sub("", path.replace("\\", "/")))
    return posixpath.normpath(re.sub("^/+", "/", path))


def _joined(start: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(start, path))


def _slashes(path: str) -> list[int]:
    return [match.start() for match in re.finditer("/", path)]
