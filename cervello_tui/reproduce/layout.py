"""Lays a version of the project out in a scratch directory, off the event loop."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from cervello_tui.checkpoint.exclusions import Excluder
from cervello_tui.checkpoint.tree import write_file
from cervello_tui.config import Rules
from cervello_tui.domain.generated import VERSION_FILES
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.text import decode
from cervello_tui.git.repository import Repository
from cervello_tui.sandbox.process import scratch_directory

_NOT_THE_PROJECT = (".git", ".venv", "__pycache__")


@asynccontextmanager
async def laid_out(write: Callable[[Path], object]) -> AsyncIterator[Path]:
    with scratch_directory() as directory:
        writing = asyncio.ensure_future(asyncio.to_thread(write, directory))
        try:
            await asyncio.shield(writing)
        finally:
            # A thread cannot be cancelled, and would write the directory again after it was removed.
            await asyncio.wait([writing])
        yield directory


def copy_candidate(repo: Repository, candidate: Path, directory: Path) -> None:
    """Copy a checkout, less its history, its links and the files that usually hold secrets."""
    excluder = Excluder(repo, Rules(), ())

    def left_out(folder: str, names: list[str]) -> list[str]:
        paths = (Path(folder, name) for name in names)
        return [
            path.name
            for path in paths
            if path.name in _NOT_THE_PROJECT
            or path.is_symlink()
            or not (path.is_dir() or (path.is_file() and not excluder.by_name(os.path.relpath(path, candidate), "")))
        ]

    shutil.copytree(candidate, directory, ignore=left_out, dirs_exist_ok=True)


def lend_version_files(repo: Repository, directory: Path) -> None:
    """Copy the ignored version file of each package that lacks one."""
    packages = (file.parent.relative_to(directory) for file in directory.rglob("__init__.py"))
    for path in [package / name for package in packages for name in VERSION_FILES]:
        own = repo.root / path
        if (directory / path).exists() or not own.is_file() or own.resolve() != own:
            continue
        if repo.read("ls-files", "--others", "--ignored", "--exclude-standard", "--", f":(literal){path}"):
            write_file(directory, str(path), mask_text(decode(own.read_bytes())).encode())
