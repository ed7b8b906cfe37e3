"""Works out which commits a push sends, from what git tells its pre-push hook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import decode, split_lines
from cervello_tui.git.repository import Repository


class Update(NamedTuple):
    """One ref of a push. An id of zeros stands for no commit."""

    local: str
    remote_ref: str
    remote: str


@dataclass(frozen=True)
class Push:
    """The commits that one ref brings to the remote."""

    ref: str
    #: Newest first.
    commits: tuple[str, ...]
    #: The commits that they build on and the remote has, nearest first. A merge makes several.
    bases: tuple[str, ...]

    def since(self, base: str) -> ChangeSpec:
        return ChangeSpec(base=base, head=self.commits[0])


def parse_updates(text: str) -> list[Update]:
    updates = []
    for number, line in enumerate(split_lines(text), 1):
        # The local ref comes as it was typed, and may hold spaces.
        if len(words := line.rsplit(maxsplit=3)) == 4:
            updates.append(Update(*words[1:]))
        elif words:
            raise CervelloError(f"Line {number} of stdin is not `LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID`.")
    return updates


def pushes(repo: Repository, remote: str, updates: Sequence[Update]) -> list[Push]:
    """Each commit appears once. A deletion, or a ref to commits that the remote has, brings none."""
    sent = _on_remote(repo, remote, updates)
    found = []
    for update in updates:
        if not update.local.strip("0") or not (head := repo.find_commit(update.local)):
            continue
        revisions = "".join([f"{head}\n", *(f"^{commit}\n" for commit in sent)]).encode()
        listed = repo.read("rev-list", "--topo-order", "--boundary", "--ignore-missing", "--stdin", stdin=revisions)
        ids = decode(listed).split()
        if commits := tuple(id for id in ids if not id.startswith("-")):
            bases = _nearest_first(repo, head, [id[1:] for id in ids if id.startswith("-")])
            found.append(Push(update.remote_ref, commits, bases or (repo.empty_id("tree"),)))
            sent.add(head)
    return found


def _on_remote(repo: Repository, remote: str, updates: Sequence[Update]) -> set[str]:
    """What the remote is known to have: what it has just said, and our last sight of its other branches."""
    names = [
        setting[1]
        for key, url in repo.settings.items()
        if (setting := re.fullmatch(r"remote\.(.+)\.url", key)) and remote in (setting[1], url)
    ]
    folders = [f"refs/remotes/{name}/" for name in names]
    # For the refs being pushed, the remote's word outranks a tracking ref that may be out of date.
    # A tip that has not been fetched tells nothing of its history, so there the tracking ref stands.
    known = [update for update in updates if not update.remote.strip("0") or repo.find_commit(update.remote)]
    told = {folder + update.remote_ref.removeprefix("refs/heads/") for folder in folders for update in known}
    listed = repo.read("for-each-ref", "--format=%(objectname) %(refname) %(symref)", *folders) if folders else b""
    rows = (line.split(" ") for line in split_lines(decode(listed)))
    tracked = {id for id, name, points_to in rows if name not in told and not points_to}
    return tracked | {update.remote for update in updates if update.remote.strip("0")}


def _nearest_first(repo: Repository, head: str, bases: list[str]) -> tuple[str, ...]:
    if len(bases) < 2:
        return tuple(bases)
    independent = decode(repo.read("merge-base", "--independent", *bases)).split()
    return tuple(sorted(independent, key=lambda base: int(repo.read("rev-list", "--count", f"{base}..{head}"))))
