"""Lays a version of the project out in a scratch directory, off the event loop."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from cervello_tui.checkpoint.exclusions import Excluder
from cervello_tui.checkpoint.tree import write_file
from cervello_tui.config import Rules
from cervello_tui.domain.generated import VERSION_FILES
from cervello_tui.domain.masking import mask, mask_text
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


def copy_candidate(repo: Repository, rules: Rules, candidate: Path, directory: Path) -> None:
    """Copy a checkout as a checkpoint would hold it: masked, and less its history and the excluded files."""
    files: dict[str, Path] = {}
    for folder, folders, names in os.walk(candidate):
        folders[:] = [name for name in folders if name not in _NOT_THE_PROJECT]
        paths = (Path(folder, name) for name in names if name not in _NOT_THE_PROJECT)
        files |= {str(path.relative_to(candidate)): path for path in paths if path.is_file() and not path.is_symlink()}
    excluder = Excluder(repo, rules, files)
    for name, path in files.items():
        if path.stat().st_size <= excluder.max_bytes and not excluder.by_name(name, ""):
            content = path.read_bytes()
            if not excluder.by_content(name, content):
                write_file(directory, name, mask(content), os.access(path, os.X_OK))


def lend_version_files(repo: Repository, directory: Path) -> None:
    """Copy the ignored version file of each package that lacks one."""
    packages = (file.parent.relative_to(directory) for file in directory.rglob("__init__.py"))
    for path in [package / name for package in packages for name in VERSION_FILES]:
        own = repo.root / path
        if (directory / path).exists() or not own.is_file() or own.resolve() != own:
            continue
        if repo.read("ls-files", "--others", "--ignored", "--exclude-standard", "--", f":(literal){path}"):
            write_file(directory, str(path), mask_text(decode(own.read_bytes())).encode())
