"""The user's repository, through operations that neither write to it nor run its configured programs."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.text import decode, split_lines
from cervello_tui.git.runner import OVERRIDDEN, GitError, run_git

ReadOnly = Literal[
    "cat-file",
    "check-attr",
    "diff-index",
    "diff-tree",
    "for-each-ref",
    "grep",
    "ls-files",
    "ls-tree",
    "merge-base",
    "rev-list",
    "rev-parse",
]
SYMLINK, SUBMODULE, EXECUTABLE = "120000", "160000", "100755"


class NotARepositoryError(CervelloError):
    pass


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: str
    #: Seconds since the epoch.
    time: int
    subject: str


class TreeEntry(NamedTuple):
    mode: str
    blob: str
    size: int


def path_text(path: bytes) -> str:
    return path.decode("utf-8", "backslashreplace")


@dataclass(frozen=True)
class Repository:
    root: Path
    git_dir: Path
    #: Shared by all linked worktrees.
    common_dir: Path
    #: git's own settings, by lower-case section and name.
    settings: Mapping[str, str]

    @classmethod
    def discover(cls, directory: Path) -> "Repository":
        places = ("--show-toplevel", "--git-dir", "--git-common-dir")
        try:
            found = run_git(directory, "rev-parse", "--path-format=absolute", *places)
        except GitError as error:
            if "not a git repository" in str(error) or "work tree" in str(error):
                message = f"{directory} is not inside a git working tree. Run this in one, or try `cervello demo`."
                raise NotARepositoryError(message) from None
            raise
        root, git_dir, common_dir = map(Path, split_lines(os.fsdecode(found)))
        entries = (
            entry.partition("\n") for entry in decode(run_git(root, "config", "-z", "--show-scope", "-l")).split("\0")
        )
        # Entries alternate with their scopes. Our own `-c` overrides are not the user's settings.
        pairs = zip(entries, entries, strict=False)
        return cls(
            root,
            git_dir,
            common_dir,
            {name: value for (scope, _, _), (name, _, value) in pairs if scope != "command" or name not in OVERRIDDEN},
        )

    def read(
        self,
        subcommand: ReadOnly,
        *arguments: str,
        settings: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        stdin: bytes = b"",
    ) -> bytes:
        settings = (*self.filters_off, *settings)
        return run_git(self.root, subcommand, *arguments, settings=settings, env=env, stdin=stdin)

    def ask(self, subcommand: ReadOnly, *arguments: str) -> str | None:
        """A short answer, or None where git's answer is no."""
        try:
            return decode(self.read(subcommand, *arguments)).strip()
        except GitError:
            return None

    @property
    def filters(self) -> set[str]:
        return {name.removeprefix("filter.").rpartition(".")[0] for name in self.settings if name.startswith("filter.")}

    @property
    def filters_off(self) -> list[str]:
        """Settings that stop git from running a content filter."""
        offs = ("clean=", "smudge=", "process=", "required=false")
        return [f"filter.{name}.{off}" for name in sorted(self.filters) for off in offs]

    @property
    def shallow(self) -> bool:
        return (self.common_dir / "shallow").exists()

    @property
    def branch(self) -> str:
        """The checked-out branch's ref, or `HEAD`. Reading the file saves starting git before the first paint."""
        ref = decode((self.git_dir / "HEAD").read_bytes()).strip().partition("ref: ")[2]
        # With reftable the file holds only a placeholder.
        return (self.ask("rev-parse", "--symbolic-full-name", "HEAD") if ref.endswith("/.invalid") else ref) or "HEAD"

    def empty_id(self, kind: Literal["tree", "blob"]) -> str:
        import hashlib

        return hashlib.new(self.settings.get("extensions.objectformat", "sha1"), f"{kind} 0\0".encode()).hexdigest()

    def find_commit(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def commit_id(self, revision: str) -> str:
        if found := self.find_commit(revision):
            return found
        cure = "This clone is shallow: try `git fetch --unshallow`." if self.shallow else "Check it with `git log`."
        raise CervelloError(f"`{revision}` is not a commit of this repository. {cure}")

    def merge_base(self, first: str, *others: str) -> str | None:
        return self.ask("merge-base", first, *others)

    def commits(self, *arguments: str) -> list[Commit]:
        """The commits that `git rev-list ARGUMENTS` lists, with any key in their subjects masked."""
        listed = self.read("rev-list", "--no-commit-header", "--format=%H%x00%P%x00%an%x00%at%x00%s", *arguments, "--")
        rows = [line.split("\0", 4) for line in split_lines(decode(listed))]
        subjects = split_lines(mask_text("".join(f"{row[4]}\n" for row in rows)))
        return [
            Commit(id, tuple(parents.split()), by, int(time or 0), subject)
            for (id, parents, by, time, _), subject in zip(rows, subjects, strict=True)
        ]

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        entries = {}
        for entry in self.read("ls-tree", "-r", "-z", "--long", "--full-tree", commit).split(b"\0")[:-1]:
            facts, _, path = entry.partition(b"\t")
            mode, _, blob, size = facts.decode().split()
            entries[path_text(path)] = TreeEntry(mode, blob, int(size) if size.isdigit() else 0)
        return entries

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """The sizes of those blobs that exist."""
        names = "".join(f"{blob}\n" for blob in blobs).encode()
        rows = map(
            str.split, split_lines(decode(self.read("cat-file", "--batch-check", stdin=names) if names else b""))
        )
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}

    def existing(self, commit: str, paths: Iterable[str]) -> set[str]:
        """Those of the paths that the commit holds. For a few paths, this is far quicker than `tree`."""
        asked = [path for path in paths if "\n" not in path]
        names = "".join(f"{commit}:{path}\n" for path in asked).encode()
        answers = split_lines(decode(self.read("cat-file", "--batch-check", stdin=names))) if asked else []
        return {path for path, answer in zip(asked, answers, strict=True) if not answer.endswith(" missing")}

    def blobs(self, names: Sequence[str]) -> dict[str, bytes]:
        """The contents of those that exist. A name is an id or `COMMIT:PATH`."""
        return {name: content for name, content in self.objects(names).items() if content is not None}

    def objects(self, names: Sequence[str], *, follow_links: bool = False) -> dict[str, bytes | None]:
        """The same, with None for what is no file, such as a link that leads out of its commit."""
        if not names:
            return {}
        options = ("--batch", "--follow-symlinks") if follow_links else ("--batch",)
        stream = self.read("cat-file", *options, stdin="".join(f"{name}\n" for name in names).encode())
        found, position = {}, 0
        for name in names:
            end = stream.index(b"\n", position)
            *_, kind, size = stream[position:end].split()
            position = end + 1
            if size.isdigit():
                found[name] = stream[position : position + int(size)] if kind == b"blob" else None
                position += int(size) + 1
        return found

    def filter_of(self, paths: Iterable[str]) -> dict[str, str]:
        """The content filter of each path that has one."""
        names = "".join(f"{path}\0" for path in paths).encode()
        fields = self.read("check-attr", "-z", "--stdin", "filter", stdin=names).split(b"\0") if names else []
        pairs = zip(fields[0::3], fields[2::3], strict=False)
        return {path_text(path): decode(name) for path, name in pairs if name not in (b"unspecified", b"unset")}
