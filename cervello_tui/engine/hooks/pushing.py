"""Reviewing the commits of a push."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.errors import CervelloError, explained
from cervello_tui.domain.finding import Claim, Finding, Severity
from cervello_tui.domain.reviewer import SECRETS
from cervello_tui.domain.run import Run
from cervello_tui.domain.text import digest, listed
from cervello_tui.engine import changes, findings, recording
from cervello_tui.engine.core import Engine
from cervello_tui.engine.hooks import gate, leaks
from cervello_tui.engine.hooks.gate import Gate
from cervello_tui.engine.hooks.leaks import Leak
from cervello_tui.engine.review.static_checks import cites_changed_lines
from cervello_tui.git import pushes
from cervello_tui.git.pushes import Push, Update, parse_updates
from cervello_tui.git.repository import Repository
from cervello_tui.review.secrets import SECRET_FILE, added_secrets

__all__ = ["Outcome", "Push", "Update", "parse_updates", "pushes_to", "review", "secrets_alone", "tags"]


@dataclass
class Outcome:
    #: The range that was reviewed, as the workbench opens it.
    spec: ChangeSpec = field(default_factory=ChangeSpec)
    gate: Gate | None = None
    #: Secrets that the range no longer shows, by the commit that adds them. The push would still publish them.
    buried: dict[str, list[Finding]] = field(default_factory=dict)
    #: Secrets that are no finding: no checkpoint holds their place, or the store or the settings cannot be used.
    leaks: list[Leak] = field(default_factory=list)
    #: Why some of the review was not done.
    failures: list[str] = field(default_factory=list)

    @property
    def stops(self) -> bool:
        return bool(self.buried or self.leaks or (self.gate and self.gate.blocking))


def pushes_to(engine: Engine, remote: str, updates: list[Update]) -> list[Push]:
    return pushes.pushes(engine.repo, remote, updates)


async def review(engine: Engine, push: Push, fail_on: Severity | None, on_progress: Callable[[str], object]) -> Outcome:
    """A part that fails does not undo the others: a secret stops the push whatever else is broken."""
    outcome = _searched(engine.repo, push)
    with _noting_failure(outcome):
        reviewed = await gate.review(engine, changes.capture(engine, push.since(push.bases[0])), fail_on, on_progress)
        for base in push.bases[1:]:
            reviewed = _less_what_is_in(reviewed, changes.capture(engine, push.since(base)))
        outcome.gate = reviewed
        outcome.failures += [problem.message for problem in reviewed.report.problems]
    _file_leaks(engine, outcome)
    return _less_allowed(engine, outcome)


def tags(engine: Engine, updates: list[Update]) -> Outcome:
    """A tag has a message of its own, even where it brings no commit."""
    return _less_allowed(engine, _searched_tags(engine.repo, updates))


def secrets_alone(directory: Path, remote: str, updates: list[Update]) -> Iterator[Outcome]:
    """For when the user's settings cannot be read. Nothing is stored or sent."""
    repo = Repository.discover(directory)
    yield _searched_tags(repo, updates)
    for push in pushes.pushes(repo, remote, updates):
        yield _searched(repo, push)


def _searched(repo: Repository, push: Push) -> Outcome:
    base, head = push.bases[0], push.commits[0]
    # git knows the empty tree only by its whole id.
    outcome = Outcome(ChangeSpec(base=base if base == repo.empty_id("tree") else base[:12], head=head[:12]))
    with _noting_failure(outcome):
        _take(outcome, leaks.in_commits(repo, push.commits[::-1]))
    return outcome


def _searched_tags(repo: Repository, updates: list[Update]) -> Outcome:
    outcome = Outcome()
    with _noting_failure(outcome):
        _take(outcome, leaks.in_tags(repo, updates))
    return outcome


def _take(outcome: Outcome, searched: leaks.Searched) -> None:
    outcome.leaks = searched.leaks
    if searched.skipped:
        limit = leaks.MAX_SEARCHED_BYTES >> 20
        raise CervelloError(f"Files over {limit} MiB are not searched for secrets: {listed(searched.skipped)}.")


@contextmanager
def _noting_failure(outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        outcome.failures.append(explained(error))


def _less_what_is_in(reviewed: Gate, other: Checkpoint) -> Gate:
    """A merge brings in code that the remote has. That code is unchanged when seen from the merge's other side."""
    own = reviewed.report.checkpoint

    def is_pushed(finding: Finding) -> bool:
        location = finding.location
        if location.path not in other.by_path or location.path not in own.by_path:
            return False
        return cites_changed_lines(other, location) or not cites_changed_lines(own, location)

    pushed = tuple(filter(is_pushed, reviewed.report.findings))
    return replace(reviewed, report=replace(reviewed.report, findings=pushed))


def _file_leaks(engine: Engine, outcome: Outcome) -> None:
    """Make a finding of each leak that can be one, on its own commit. Each secret is told once."""
    report = outcome.gate.report if outcome.gate else None
    told = {_identity(finding) for finding in (*report.findings, *report.hidden)} if report else set()
    found, outcome.leaks = outcome.leaks, []
    for commit, group in groupby(found, lambda leak: leak.commit):
        if not (new := [leak for leak in group if _identity(leak.secret.claim) not in told]):
            continue
        told.update(_identity(leak.secret.claim) for leak in new)
        with _noting_failure(outcome):
            checkpoint = changes.capture(engine, ChangeSpec(commit=commit))
            places = {leak.secret.location for leak in new}
            claims = [claim for claim in added_secrets(checkpoint) if claim.location in places]
            if claims and (still_open := _record(engine, checkpoint, claims)):
                outcome.buried[commit] = still_open
            filed = {claim.location for claim in claims}
            new = [leak for leak in new if leak.secret.location not in filed]
        outcome.leaks += new


def _record(engine: Engine, checkpoint: Checkpoint, claims: Sequence[Claim]) -> list[Finding]:
    """Store the secrets, so that the owner can dismiss them; return those that are not dismissed."""
    new = set(map(_identity, claims))
    run = Run(checkpoint.id, SECRETS, "complete", claims=len(claims), id=digest(checkpoint.id, SECRETS))
    recording.record(engine, checkpoint, run, claims)
    return [
        finding
        for finding in findings.of_change(engine, checkpoint)
        if finding.reviewer == SECRETS and _identity(finding) in new and gate.stands(finding)
    ]


def _less_allowed(engine: Engine, outcome: Outcome) -> Outcome:
    with _noting_failure(outcome):
        outcome.leaks = [leak for leak in outcome.leaks if not leaks.is_allowed(engine, leak.secret)]
    return outcome


def _identity(claim: Claim) -> tuple[str, str]:
    """Tells one secret from another across commits: a key by the fingerprint in its title, a file by its path too."""
    return claim.title, claim.location.path if claim.rule == SECRET_FILE else ""
