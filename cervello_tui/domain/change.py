"""A change, as the user names it and as it is captured."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal

from cervello_tui.domain.diff import FileDiff, Side, side_of
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import digest

FileStatus = Literal["added", "modified", "deleted", "renamed"]
Exclusion = Literal[
    "secret_file",
    "symlink",
    "submodule",
    "binary",
    "oversized",
    "filtered",
    "unmerged",
    "label_file",
    "case_truth",
    "configured",
]
EXCLUSIONS: dict[Exclusion, str] = {
    "secret_file": "a file that usually holds secrets",
    "symlink": "a symbolic link",
    "submodule": "a submodule or nested repository",
    "binary": "a binary file",
    "oversized": "larger than max_file_bytes",
    "filtered": "under an LFS or encryption filter",
    "unmerged": "its merge conflict is not resolved",
    "label_file": "a label file, which no reviewer may see",
    "case_truth": "an eval case, which no reviewer may see",
    "configured": "matched by `exclude` in the configuration",
}


@dataclass(frozen=True)
class ChangeSpec:
    """The options that choose a change. With none set, it is everything not yet pushed."""

    base: str | None = None
    head: str | None = None
    commit: str | None = None
    staged: bool = False
    uncommitted: bool = False

    def __post_init__(self) -> None:
        if sum(map(bool, (self.base, self.commit, self.staged, self.uncommitted))) > 1:
            raise CervelloError("Choose one of --base, --commit, --staged and --uncommitted.")
        if self.head and not self.base:
            raise CervelloError("--head needs --base. For a single commit, use --commit.")

    @property
    def arguments(self) -> list[str]:
        """The same choice as command-line arguments."""
        words: list[str] = []
        for name, value in vars(self).items():
            if value:
                words += [f"--{name}"] if value is True else [f"--{name}", value]
        return words


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str | None
    status: FileStatus
    added: int | None
    removed: int | None
    excluded: Exclusion | None
    executable: bool
    #: Names the content of both sides. Empty for an excluded file.
    digest: str
    #: Gives the body (see `domain.diff`) with its keys masked. Called on demand, so a big change opens at once.
    body: Callable[[], bytes] = field(default=bytes, compare=False, repr=False)
    #: A fingerprint of the secrets that a secret file gains. Its content is not kept, so only the capture can tell.
    adds_secret: str = ""

    @property
    def diff(self) -> FileDiff:
        return _parsed(self)

    def content(self, side: Side = "new") -> bytes:
        return side_of(self.body(), side)

    def to_json(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("path", "old_path", "status", "added", "removed", "excluded")}

    def facts(self) -> dict[str, object]:
        """All but the body, as arguments that make it again."""
        return {name: value for name, value in vars(self).items() if name != "body"}


@lru_cache(maxsize=64)
def _parsed(file: FileChange) -> FileDiff:
    return FileDiff(file.body())


@dataclass(frozen=True)
class Checkpoint:
    """An immutable capture of a change. Its id depends only on the base and the files."""

    #: The base commit, or None where the change starts from nothing.
    base: str | None
    #: The commit that holds the new state, or None where it is not committed.
    head: str | None
    title: str
    files: tuple[FileChange, ...]
    #: `REVIEW.md` as the base has it.
    guidelines: str = ""
    #: What the user should know about how it was captured.
    notices: tuple[str, ...] = ()
    #: Exported labels. They are about the change and no part of it, so only the report of its capture lists them.
    label_files: tuple[FileChange, ...] = field(default=(), compare=False)

    @cached_property
    def id(self) -> str:
        files = [(*file.to_json().values(), file.executable, file.digest) for file in self.files]
        return digest(self.base, files, *((file.path, file.adds_secret) for file in self.files if file.adds_secret))

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}

    @cached_property
    def included(self) -> tuple[FileChange, ...]:
        return tuple(file for file in self.files if not file.excluded)

    @cached_property
    def size(self) -> tuple[int, int]:
        """The lines added to the included files, and those removed."""
        return sum(file.added or 0 for file in self.included), sum(file.removed or 0 for file in self.included)

    @property
    def listed(self) -> list[FileChange]:
        """Every file that differs, for a report."""
        return sorted((*self.files, *self.label_files), key=lambda file: file.path)

    def has_lines(self, path: str, start_line: int, end_line: int) -> bool:
        """Whether these lines exist on the new side of a changed file that was not excluded."""
        file = self.by_path.get(path)
        return file is not None and not file.excluded and 1 <= start_line <= end_line <= file.diff.last_line
