"""Scratch clones: the only place where git may write. They borrow the user's objects and never add to them."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cervello_tui.domain.errors import CervelloError
from cervello_tui.git.repository import SUBMODULE, Repository
from cervello_tui.git.runner import GitError, run_git

#: The repository's own settings that decide how files are written out.
_CHECKOUT_SETTINGS = ("core.autocrlf", "core.eol", "core.symlinks")


class MissingSubmoduleError(CervelloError):
    pass


class Clones:
    """Makes a new clone for each commit, so that nothing built or cached at one commit is there at the next."""

    def __init__(self, repo: Repository, scratch: Path) -> None:
        self._repo = repo
        self._template = scratch / "template.git"
        self.objects = repo.common_dir / "objects"
        #: Where clones also look for the objects, since a mount over the repository hides their real place.
        self.objects_alias = scratch / "objects"
        self.objects_alias.mkdir()
        self._template.mkdir()
        self._init(self._template, [self.objects, self.objects_alias])
        # Builds take their version from `git describe`.
        tags = repo.read("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        (self._template / ".git/packed-refs").write_bytes(tags)
        if repo.shallow:
            shutil.copy(repo.common_dir / "shallow", self._template / ".git")

    def check_out(self, commit: str, directory: Path) -> None:
        """`directory` must not exist yet."""
        shutil.copytree(self._template, directory)
        self._switch(directory, commit)
        self._add_submodules(directory, self._repo.root)

    def _init(self, directory: Path, objects: list[Path]) -> None:
        hashes = self._repo.settings.get("extensions.objectformat", "sha1")
        run_git(directory, "init", "--quiet", f"--object-format={hashes}", env={"GIT_DEFAULT_REF_FORMAT": "files"})
        (directory / ".git/objects/info/alternates").write_bytes(b"\n".join(map(os.fsencode, objects)) + b"\n")

    def _switch(self, directory: Path, commit: str) -> None:
        own = [f"{name}={self._repo.settings[name]}" for name in _CHECKOUT_SETTINGS if name in self._repo.settings]
        settings = (*own, *self._filters(), "submodule.recurse=false", "core.sparseCheckout=false")
        try:
            # `checkout` exits 0 after a file that it could not write, which would pass for a fault of the commit.
            run_git(directory, "read-tree", "--reset", "-u", commit, settings=settings)
        except GitError as error:
            if any(name.endswith(".promisor") for name in self._repo.settings):
                raise GitError(f"{error}. This is a partial clone: bisect in a whole one.") from None
            raise
        (directory / ".git/HEAD").write_text(f"{commit}\n")

    def _filters(self) -> Iterator[str]:
        """The owner's content filters, so that a candidate's files are as their own checkout would have them."""
        for name, value in self._repo.settings.items():
            if not name.startswith("filter."):
                continue
            # An encrypting filter keeps its key in the repository. LFS finds its files through the borrowed objects.
            if value and name.endswith((".smudge", ".process")) and not name.startswith("filter.lfs."):
                root = shlex.quote(str(self._repo.root))
                value = f"cd {root.replace('%', '%%') if name.endswith('.smudge') else root} && {value}"
            yield f"{name}={value}"

    def _add_submodules(self, directory: Path, owners: Path) -> None:
        """Each submodule that the owner has fetched, at the commit that this one records."""
        if not (directory / ".gitmodules").exists():
            return
        listed = b""
        with suppress(GitError):
            listed = run_git(directory, "config", "-z", "--file=.gitmodules", "--list")
        named = re.findall(r"submodule\.([^\n\0]+)\.path\n([^\0]*)", os.fsdecode(listed))
        for entry in run_git(directory, "ls-files", "-z", "--stage").split(b"\0"):
            facts, _, path = os.fsdecode(entry).partition("\t")
            if not facts.startswith(SUBMODULE):
                continue
            commit = facts.split()[1]
            source = owners / path if (owners / path / ".git").exists() else self._repo.git_dir / "modules" / path
            if not source.is_dir():
                continue
            objects = run_git(source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
            self._init(directory / path, [Path(os.fsdecode(objects.removesuffix(b"\n")))])
            try:
                run_git(directory / path, "cat-file", "-e", commit)
            except GitError:
                raise MissingSubmoduleError(f"The submodule {path} lacks {commit[:8]}. Fetch it there.") from None
            self._switch(directory / path, commit)
            self._add_submodules(directory / path, owners / path)
            shutil.rmtree(directory / path / ".git")
            # A script's `git submodule update` would fail on the files that are already there.
            for name in (name for name, its_path in named if its_path == path):
                run_git(directory, "config", f"submodule.{name}.update", "none")
