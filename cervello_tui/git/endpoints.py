"""Turns the options that choose a change into its two ends."""

from dataclasses import dataclass

from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import decode, split_lines
from cervello_tui.git.repository import Commit, Repository

_USUAL_BRANCHES = ("main", "master", "trunk")
DEEPEN = "This clone is shallow: fetch more history with `git fetch --unshallow`."


@dataclass(frozen=True)
class Endpoints:
    #: None where the change starts from nothing.
    base: str | None
    #: None for the index or the working tree.
    head: str | None
    title: str
    staged: bool = False
    notices: tuple[str, ...] = ()

    @property
    def in_working_tree(self) -> bool:
        return not self.head and not self.staged


def resolve(repo: Repository, spec: ChangeSpec) -> Endpoints:
    if spec.commit:
        return _one_commit(repo, spec.commit)
    if spec.base:
        return _since(repo, spec.base, spec.head)
    head = repo.find_commit("HEAD")
    if spec.staged:
        return Endpoints(head, None, "staged changes", staged=True)
    uncommitted = "uncommitted changes"
    branch, target = _branch_and_target(repo) if head and not spec.uncommitted else (None, None)
    if not target:
        return Endpoints(head, None, uncommitted)
    name = target.removeprefix("refs/heads/").removeprefix("refs/remotes/")
    if base := repo.merge_base(target, *_checked_out(repo)):
        return Endpoints(base, None, uncommitted if base == head else f"{branch or 'HEAD'} since {name}")
    notice = f"HEAD shares no history with {name}, so only uncommitted changes are shown."
    return Endpoints(head, None, uncommitted, notices=(f"{notice} {DEEPEN}" if repo.shallow else notice,))


def lacks_parent(repo: Repository, commit: Commit) -> bool:
    """At a shallow clone's edge git hides the parents, and the whole tree would look new."""
    return not commit.parents and b"\nparent " in repo.read("cat-file", "commit", commit.id).partition(b"\n\n")[0]


def _one_commit(repo: Repository, revision: str) -> Endpoints:
    (commit,) = repo.commits("--max-count=1", repo.commit_id(revision))
    if lacks_parent(repo, commit):
        raise CervelloError(f"The parent of {revision} is missing. {DEEPEN}")
    return Endpoints(commit.parents[0] if commit.parents else None, commit.id, f"{commit.id[:8]} {commit.subject}")


def _since(repo: Repository, base: str, head: str | None) -> Endpoints:
    tip = repo.commit_id(head) if head else None
    title = f"{_short(base)}...{_short(head)}" if head else f"changes since {_short(base)}"
    if base == repo.empty_id("tree"):
        return Endpoints(None, tip, title)
    if fork := repo.merge_base(repo.commit_id(base), *([tip] if tip else _checked_out(repo))):
        return Endpoints(fork, tip, title)
    cure = DEEPEN if repo.shallow else "Choose a base that it branched from."
    raise CervelloError(f"{head or 'HEAD'} shares no history with {base}. {cure}")


def _short(revision: str) -> str:
    return revision[:8] if len(revision) in (40, 64) and revision.isalnum() else revision


def _checked_out(repo: Repository) -> list[str]:
    """During a merge the working tree holds both sides, and what comes from the base is not part of the change."""
    return ["HEAD", "MERGE_HEAD"] if (repo.git_dir / "MERGE_HEAD").exists() else ["HEAD"]


def _branch_and_target(repo: Repository) -> tuple[str | None, str | None]:
    """The current branch, and the ref that it will be pushed to: its upstream, else the default branch."""
    listed = repo.read(
        "for-each-ref", "--format=%(HEAD)%00%(refname)%00%(upstream)%00%(symref)", "refs/heads", "refs/remotes"
    )
    rows = [line.split("\0") for line in split_lines(decode(listed))]
    refs = {name: points_to or name for _, name, _, points_to in rows}
    branch, upstream = next(((name, upstream) for mark, name, upstream, _ in rows if mark == "*"), ("", ""))
    names = (*_USUAL_BRANCHES, repo.settings.get("init.defaultbranch"))
    candidates = [
        upstream,
        "refs/remotes/origin/HEAD",
        *(f"refs/remotes/origin/{name}" for name in names),
        *(f"refs/heads/{name}" for name in names),
    ]
    return branch.removeprefix("refs/heads/") or None, next((refs[name] for name in candidates if name in refs), None)
