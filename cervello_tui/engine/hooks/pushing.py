"""Reviewing the commits of a push."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from cervello_tui.checkpoint.capture import capture
from cervello_tui.checkpoint.exclusions import Excluder
from cervello_tui.config import Config
from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Claim, Finding, Severity
from cervello_tui.domain.masking import mask, masked_keys
from cervello_tui.domain.reviewer import SECRETS
from cervello_tui.domain.run import Run
from cervello_tui.domain.text import digest
from cervello_tui.engine import changes, findings, recording
from cervello_tui.engine.core import Engine
from cervello_tui.engine.hooks import gate
from cervello_tui.engine.hooks.gate import Gate
from cervello_tui.git import pushes
from cervello_tui.git.pushes import Push, Update, parse_updates
from cervello_tui.git.repository import Repository
from cervello_tui.review.secrets import added_secrets

__all__ = ["Outcome", "Push", "Update", "parse_updates", "pushes_to", "review", "secrets_alone"]


@dataclass
class Outcome:
    #: The range that was reviewed, as the workbench opens it.
    spec: ChangeSpec
    gate: Gate | None = None
    #: Secrets that the range no longer shows, by the commit that adds them. The push would still publish them.
    buried: dict[str, list[Finding]] = field(default_factory=dict)
    #: Secrets, with their commits, that were found while the store or the settings could not be used.
    unstored: list[tuple[str, Claim]] = field(default_factory=list)
    #: Why some of the review was not done.
    failures: list[str] = field(default_factory=list)

    @property
    def stops(self) -> bool:
        return bool(self.buried or self.unstored or (self.gate and self.gate.blocking))


def pushes_to(engine: Engine, remote: str, updates: list[Update]) -> list[Push]:
    return pushes.pushes(engine.repo, remote, updates)


async def review(engine: Engine, push: Push, fail_on: Severity | None, on_progress: Callable[[str], object]) -> Outcome:
    """A part that fails does not undo the others: a secret stops the push whatever else is broken."""
    outcome = Outcome(push.since(push.bases[0]))
    try:
        reviewed = await gate.review(engine, changes.capture(engine, outcome.spec), fail_on, on_progress)
        for base in push.bases[1:]:
            reviewed = _less_what_is_in(reviewed, changes.capture(engine, push.since(base)))
        outcome.gate = reviewed
        outcome.failures += [problem.message for problem in reviewed.report.problems]
    except (CervelloError, OSError) as error:
        outcome.failures.append(str(error))
    report = outcome.gate.report if outcome.gate else None
    judged = {_secret(finding) for finding in (*report.findings, *report.hidden)} if report else set()
    for commit, claims in _secrets(engine.repo, engine.config, push):
        if not (claims := [claim for claim in claims if _secret(claim) not in judged]):
            continue
        try:
            checkpoint = changes.capture(engine, ChangeSpec(commit=commit))
            # The repository's own exclusions apply from here on.
            claims = [claim for claim in added_secrets(checkpoint) if claim in claims]
            if claims and (found := _still_open(engine, checkpoint, claims)):
                outcome.buried[commit] = found
        except (CervelloError, OSError) as error:
            outcome.failures.append(str(error))
            outcome.unstored += [(commit, claim) for claim in claims]
        judged.update(map(_secret, claims))
    return outcome


def secrets_alone(directory: Path, remote: str, updates: list[Update]) -> Iterator[Outcome]:
    """For when the user's settings cannot be read. Nothing is stored or sent."""
    repo = Repository.discover(directory)
    for push in pushes.pushes(repo, remote, updates):
        found = _secrets(repo, Config(), push)
        yield Outcome(push.since(push.bases[0]), unstored=[(id, claim) for id, claims in found for claim in claims])


def _less_what_is_in(reviewed: Gate, other: Checkpoint) -> Gate:
    """A merge brings in code that the remote has. That code is unchanged when seen from the merge's other side."""
    own = reviewed.report.checkpoint

    def is_pushed(finding: Finding) -> bool:
        path, start_line, end_line = finding.location
        if path not in other.by_path or path not in own.by_path:
            return False
        lines = range(start_line, end_line + 1)
        here, there = (not side.by_path[path].diff.changed_lines.isdisjoint(lines) for side in (own, other))
        return there or not here

    return replace(
        reviewed, report=replace(reviewed.report, findings=tuple(filter(is_pushed, reviewed.report.findings)))
    )


def _secrets(repo: Repository, config: Config, push: Push) -> Iterator[tuple[str, list[Claim]]]:
    """The commits that add a secret, oldest first. A broken `.cervello.toml` cannot stop this."""
    for commit, paths, fingerprints in _suspects(repo, config, push):
        checkpoint = capture(repo, ChangeSpec(commit=commit), config, by_base_rules=False)
        yield commit, _own_secrets(checkpoint, paths, fingerprints)


def _suspects(repo: Repository, config: Config, push: Push) -> Iterator[tuple[str, set[str], set[str]]]:
    """The commits that may add a secret, with the secret files and the keys that each writes.

    One pass over all their patches picks them, since capturing every commit of a long history would take minutes.
    """
    excluder = Excluder(repo, config, ())
    for commit, patch in pushes.patches(repo, push.commits[::-1], config.max_file_bytes):
        paths, added = pushes.added_by(mask(patch))
        secret_files = {path for path in paths if excluder.by_name(path, "") == "secret_file"}
        if (fingerprints := {fingerprint for _, fingerprint in masked_keys(added)}) or secret_files:
            yield commit, secret_files, fingerprints


def _own_secrets(checkpoint: Checkpoint, paths: set[str], fingerprints: set[str]) -> list[Claim]:
    """A merge's checkpoint also holds the secrets of its other parent."""
    claims = added_secrets(checkpoint)
    return [claim for claim in claims if claim.location.path in paths or claim.title.split()[-1] in fingerprints]


def _still_open(engine: Engine, checkpoint: Checkpoint, claims: list[Claim]) -> list[Finding]:
    """Store the secrets, so that the owner can dismiss them; return those that are not dismissed."""
    new = set(map(_secret, claims))
    run = Run(checkpoint.id, SECRETS, "complete", claims=len(claims), id=digest(checkpoint.id, SECRETS))
    recording.record(engine, checkpoint, run, claims)
    return [
        finding
        for finding in findings.of_change(engine, checkpoint)
        if finding.reviewer == SECRETS and _secret(finding) in new and gate.stands(finding)
    ]


def _secret(claim: Claim) -> tuple[str, str]:
    """Tells one secret from another across commits: a key by the fingerprint in its title, a file by its path."""
    return claim.title, claim.location.path if claim.rule == "secret-file" else ""
