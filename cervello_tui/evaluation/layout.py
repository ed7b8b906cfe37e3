"""Lays a case out as the reviewer sees it: a repository with one commit, and uncommitted edits. No truth goes in."""

import asyncio
import codecs
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from cervello_tui.checkpoint.tree import write_file
from cervello_tui.domain.errors import CervelloError
from cervello_tui.evaluation import releases
from cervello_tui.evaluation.corpus import PATCH, Source, files_in
from cervello_tui.git.runner import GitError, fixed_identity, run_git

_Result = TypeVar("_Result")
_IDENTITY = fixed_identity("Cervello", 1_700_000_000)
#: A case's bytes stay as they are, whatever its own attributes and the user's settings say.
_VERBATIM = b"* -text -filter -ident -working-tree-encoding\n"


async def lay_out(source: Source, directory: Path) -> None:
    """Raises `UnavailableError` for a recipe whose releases cannot be fetched."""
    if recipe := source.file.recipe:
        base, changed = await releases.sides(recipe)
        for path, content in base.items():
            write_file(directory, path, content)
        await to_the_end(commit_base, directory)
        write_file(directory, recipe.path, changed)
    elif source.codebase:
        await to_the_end(_patched_copy, source.codebase, source.folder / PATCH, directory)


async def to_the_end(work: Callable[..., _Result], *arguments: object) -> _Result:
    """In a thread, which is waited for even on Ctrl-C: it would write to its scratch folder after that was removed."""
    working = asyncio.ensure_future(asyncio.to_thread(work, *arguments))
    try:
        return await asyncio.shield(working)
    finally:
        await asyncio.gather(working, return_exceptions=True)


def _patched_copy(codebase: Path, patch: Path, directory: Path) -> None:
    directory.mkdir(parents=True)
    for path in files_in(codebase):
        write_file(directory, path, (codebase / path).read_bytes(), os.access(codebase / path, os.X_OK))
    commit_base(directory)
    apply(directory, patch)


def commit_base(directory: Path) -> None:
    _git(directory, "init", "--quiet", "--initial-branch=main")
    write_file(directory, ".git/info/attributes", _VERBATIM)
    _git(directory, "add", "--all", "--force")
    _git(directory, "commit", "--quiet", "--allow-empty", "--message=Base")


def apply(directory: Path, patch: Path) -> None:
    data = patch.read_bytes().removeprefix(codecs.BOM_UTF8)
    # git ends its own header lines with LF, so CRLF there means that the whole file was converted.
    if data.partition(b"\n")[0].endswith(b"\r"):
        data = data.replace(b"\r\n", b"\n")
    try:
        # Staged, so that the codebase's .gitignore cannot hide a new file.
        _git(directory, "apply", "--index", "--whitespace=nowarn", stdin=data.removesuffix(b"\n") + b"\n")
    except GitError as error:
        raise CervelloError(
            f"{patch} does not apply to its codebase ({error}). Make it again with `git diff`."
        ) from None


def patch_between(base: Path, changed: Path, scratch: Path) -> bytes:
    """The patch that turns one folder into the other."""
    shutil.copytree(base, scratch)
    commit_base(scratch)
    _git(scratch, f"--work-tree={changed}", "add", "--all", "--force")
    return _git(scratch, "diff", "--cached", "--binary", "--find-renames")


def _git(directory: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    return run_git(directory, *arguments, env=_IDENTITY, stdin=stdin)
