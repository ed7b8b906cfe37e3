"""Reads a whole change from git in one pass: each file's two sides, aligned."""

import codecs
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cervello_tui.domain.errors import CervelloError
from cervello_tui.git.endpoints import Endpoints
from cervello_tui.git.repository import SUBMODULE, Repository, path_text
from cervello_tui.git.runner import run_git

MAX_FILES = 50_000
_OPTIONS = ("--raw", "-z", "--patch", "--unified=999999999", "--find-renames")
_RAW = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d*\0([^\0]*)|([A-Z])\d*)\0([^\0]*)\0")
_HEADER = b"diff --git "


@dataclass(frozen=True)
class FilePatch:
    path: str
    old_path: str | None
    #: git's status letter.
    letter: str
    modes: tuple[str, str]
    blobs: tuple[str, str] = ("", "")
    #: See `domain.diff`. Empty where the content is the same on both sides, or binary.
    body: bytes = b""
    binary: bool = False


def read_patches(
    repo: Repository, ends: Endpoints, *, big_file_bytes: int, force_text: bool = False
) -> list[FilePatch]:
    """Files over `big_file_bytes` are not compared, and come back as binary."""
    # GitPython takes `--text` for a short spelling of `--textconv`, and refuses it.
    options = (*_OPTIONS, *(["-a"] if force_text else []))
    untracked = untracked_paths(repo, ends)
    _check_count(len(untracked))
    with _index_with(repo, [path for path in untracked if not path.endswith(b"/")]) as env:
        patches = _parse(compare(repo, ends, *options, settings=(f"core.bigFileThreshold={big_file_bytes}",), env=env))
    nested = [path_text(path[:-1]) for path in untracked if path.endswith(b"/")]
    return patches + [FilePatch(path, None, "A", ("000000", SUBMODULE), binary=True) for path in nested]


def compare(
    repo: Repository, ends: Endpoints, *options: str, settings: Sequence[str] = (), env: Mapping[str, str] | None = None
) -> bytes:
    """git's comparison of the two ends, printed as the options say."""
    options = (*options, "--ignore-submodules=dirty", ends.base or repo.empty_id("tree"))
    if ends.head:
        return repo.read("diff-tree", "-r", *options, ends.head, "--", settings=settings)
    staged = ("--cached", "--ita-invisible-in-index") if ends.staged else ()
    return repo.read("diff-index", *staged, *options, "--", settings=settings, env=env)


def untracked_paths(repo: Repository, ends: Endpoints) -> list[bytes]:
    """Those that are part of the change. A nested repository's ends with a slash."""
    if not ends.in_working_tree:
        return []
    return repo.read("ls-files", "-z", "--others", "--exclude-standard").split(b"\0")[:-1]


@contextmanager
def _index_with(repo: Repository, untracked: list[bytes]) -> Iterator[dict[str, str]]:
    """A throwaway copy of the index that also names the untracked files, so git finds renames among them.

    The new entries carry no file times, so git reads each from the working tree. No object is written.
    """
    if not untracked:
        yield {}
        return
    with tempfile.TemporaryDirectory(prefix="cervello-") as scratch:
        index = Path(scratch, "index")
        if (repo.git_dir / "index").exists():
            shutil.copy2(repo.git_dir / "index", index)
        env = {"GIT_INDEX_FILE": str(index)}
        prefix = f"100644 {repo.empty_id('blob')}\t".encode()
        entries = b"".join(prefix + path + b"\0" for path in untracked)
        run_git(repo.root, "update-index", "-z", "--index-info", settings=repo.filters_off, env=env, stdin=entries)
        yield env


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise CervelloError(
            f"The change has {files:,} files, and the limit is {MAX_FILES:,}. "
            "Add generated folders to .gitignore, or choose a nearer --base."
        )


def _parse(output: bytes) -> list[FilePatch]:
    """Paths come from the raw records, which are never quoted or ambiguous; each patch is matched to one."""
    records, position = [], 0
    while record := _RAW.match(output, position):
        records.append(record)
        position = record.end()
    _check_count(len(records))
    sections = _sections(output, position)
    section = next(sections, None)
    patches = []
    for record in records:
        old_mode, new_mode, old_blob, new_blob = (field.decode() for field in record.groups()[:4])
        old_path, letter, path = record[5], (record[6] or b"R").decode(), record[7]
        names = b"a/" + (old_path or path) + b" b/" + path
        # A file whose type changed has two sections. One that was only touched has none.
        bodies = []
        while section and section[0] == names:
            bodies.append(section[1])
            section = next(sections, None)
        if bodies or letter == "U":
            patches.append(
                FilePatch(
                    path_text(path),
                    path_text(old_path) if old_path else None,
                    letter,
                    (old_mode, new_mode),
                    (old_blob, new_blob),
                    b"".join(filter(None, bodies)),
                    binary=None in bodies,
                )
            )
    if section:
        raise CervelloError(f"git printed a patch for a file that it did not list: {path_text(section[0])}")
    return patches


def _sections(output: bytes, position: int) -> Iterator[tuple[bytes, bytes | None]]:
    """Each `diff --git` section's unquoted names, and its body (None for a binary)."""
    start = output.find(_HEADER, position)
    while start >= 0:
        following = output.find(b"\n" + _HEADER, start)
        end = following + 1 if following >= 0 else len(output)
        names = output[start + len(_HEADER) : output.index(b"\n", start)]
        if b'"' in names:
            names = codecs.escape_decode(re.sub(rb'(\\.)|"', rb"\1", names))[0]
        if (hunk := output.find(b"\n@@ ", start, end)) >= 0:
            unmerged = output.find(b"\n* Unmerged path ", hunk, end)
            yield names, output[output.index(b"\n", hunk + 1) + 1 : unmerged + 1 or end]
        else:
            yield names, None if output.find(b"\nBinary files ", start, end) >= 0 else b""
        start = end if following >= 0 else -1
