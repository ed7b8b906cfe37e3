"""Working through the findings of many changes."""

from collections.abc import Iterable
from typing import NamedTuple

from cervello_tui.domain.finding import Finding
from cervello_tui.engine.core import Engine
from cervello_tui.store import backlog, checkpoints, findings

#: The queue takes this many at a time, which is more than anyone labels in a sitting.
QUEUE_LENGTH = 2000


class StoredChange(NamedTuple):
    id: str
    title: str
    at: int
    findings: int
    unlabelled: int


def stored_changes(engine: Engine) -> list[StoredChange]:
    """Newest first."""
    counts = backlog.counts(engine.store)
    return [StoredChange(*listed, *counts.get(listed.id, (0, 0))) for listed in checkpoints.recent(engine.store)]


def unlabelled_ids(engine: Engine) -> list[str]:
    """Dismissed and refuted findings are among them: leaving those unlabelled would flatter their reviewers."""
    return backlog.unlabelled_ids(engine.store, QUEUE_LENGTH)


def across_changes(engine: Engine, ids: Iterable[str]) -> list[Finding]:
    """These findings, a change at a time with the newest first, and each change's in its diff's order."""
    found = findings.with_ids(engine.store, ids)
    age = {finding.checkpoint: number for number, finding in enumerate(found)}
    return sorted(found, key=lambda finding: (-age[finding.checkpoint], finding.location))
