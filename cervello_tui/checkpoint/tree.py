"""The whole project as a checkpoint has it: the changed files, over the base commit's others."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from cervello_tui.checkpoint.capture import base_rules
from cervello_tui.checkpoint.exclusions import Excluder
from cervello_tui.config import Config
from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.diff import Side
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.masking import mask
from cervello_tui.git.repository import EXECUTABLE, Repository, TreeEntry

_BATCH = 2000


class BaseGoneError(CervelloError):
    pass


class Tree:
    """Everything that it gives has passed the exclusions and is masked. It never reads the working tree."""

    def __init__(self, repo: Repository, checkpoint: Checkpoint, config: Config) -> None:
        self.repo = repo
        self.checkpoint = checkpoint
        self._config = config

    @cached_property
    def _entries(self) -> dict[str, TreeEntry]:
        base = self.checkpoint.base
        if base and not self.repo.find_commit(base):
            raise BaseGoneError(
                f"The base commit {base[:8]} is no longer in this repository, so only the changed files are known. "
                "Fetch it, or review the change again."
            )
        return self.repo.tree(base) if base else {}

    @cached_property
    def _excluder(self) -> Excluder:
        return Excluder(self.repo, base_rules(self.repo, self.checkpoint.base, self._config)[0], self._entries)

    @cached_property
    def unchanged(self) -> dict[str, TreeEntry]:
        """The files outside the change, less those excluded by name or size."""
        changed = {path for file in self.checkpoint.files for path in (file.path, file.old_path)}
        return {
            path: entry
            for path, entry in self._entries.items()
            if path not in changed
            and entry.size <= self._excluder.max_bytes
            and not self._excluder.by_name(path, entry.mode)
        }

    def paths(self) -> list[str]:
        return sorted([*self.unchanged, *(file.path for file in self.checkpoint.included if file.status != "deleted")])

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The new side of each path that exists and is not excluded."""
        found, outside = {}, {}
        for path in paths:
            if file := self.checkpoint.by_path.get(path):
                if not file.excluded and file.status != "deleted":
                    found[path] = file.content()
            elif entry := self.unchanged.get(path):
                outside[path] = entry.blob
        blobs = self.repo.blobs(list(set(outside.values())))
        for path, blob in outside.items():
            if blob in blobs and not self._excluder.by_content(path, blobs[blob]):
                found[path] = mask(blobs[blob])
        return found

    def write(self, directory: Path, side: Side = "new") -> None:
        """Lay one side of the whole project out in a scratch directory."""
        paths = list(self.unchanged)
        for start in range(0, len(paths), _BATCH):
            for path, content in self.read(paths[start : start + _BATCH]).items():
                write_file(directory, path, content, self.unchanged[path].mode == EXECUTABLE)
        for file in self.checkpoint.included:
            if file.status != ("deleted" if side == "new" else "added"):
                path = file.path if side == "new" else file.old_path or file.path
                write_file(directory, path, file.content(side), file.executable)


def write_file(directory: Path, path: str, content: bytes, executable: bool = False) -> None:
    target = directory / path
    if ".." in Path(path).parts or not target.is_relative_to(directory):
        raise CervelloError(f"The path {path} leads outside the repository.")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(content)
    if executable:
        target.chmod(0o755)
