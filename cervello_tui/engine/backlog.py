"""Working through the findings of many changes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cervello_tui.domain.finding import Finding
from cervello_tui.engine import changes
from cervello_tui.engine.core import Engine
from cervello_tui.engine.findings import of_change
from cervello_tui.store import backlog, checkpoints, findings, versions
from cervello_tui.store.versions import Version

#: The queue takes this many at a time, which is more than anyone labels in a sitting.
QUEUE_LENGTH = 2000
#: Placing carried findings reads code, so changes older than this many count their own, hidden ones included.
_PLACED = 40


class StoredChange(NamedTuple):
    id: str
    title: str
    at: int
    findings: int
    unlabelled: int


def stored_changes(engine: Engine) -> list[StoredChange]:
    """Newest first, each as its latest edit, with the findings that the workbench lists on it."""
    store = engine.store
    stored = versions.of_lines(store)
    counts, earlier = backlog.counts(store), _earlier_edits(engine, stored)
    sizes = Counter(line for line, _ in {(version.line, version.checkpoint) for version in stored})
    may_carry = {version.checkpoint for version in stored if sizes[version.line] > 1} - earlier
    listed = [one for one in checkpoints.recent(store) if one.id not in earlier]
    for id in [one.id for one in listed if one.id in may_carry or one.id in counts][:_PLACED]:
        standing = [finding for finding in of_change(engine, changes.stored(engine, id)) if not finding.hidden]
        counts[id] = len(standing), sum(not finding.label for finding in standing)
    return [StoredChange(*one, *counts.get(one.id, (0, 0))) for one in listed]


def _earlier_edits(engine: Engine, stored: Sequence[Version]) -> set[str]:
    """One that shares no file with a later checkpoint of its branch is other work, and keeps its row."""
    paths = checkpoints.paths(engine.store, {version.checkpoint for version in stored if version.branch})
    later: dict[tuple[str, str], set[str]] = defaultdict(set)
    latest, earlier = set[str](), set[str]()
    for version in stored:
        own, seen = paths.get(version.checkpoint, set()), later[version.change]
        (latest if seen.isdisjoint(own) else earlier).add(version.checkpoint)
        seen |= own
    return earlier - latest


def unlabelled_ids(engine: Engine) -> list[str]:
    """Dismissed and refuted findings are among them: leaving those unlabelled would flatter their reviewers."""
    return backlog.unlabelled_ids(engine.store, QUEUE_LENGTH)


def across_changes(engine: Engine, ids: Iterable[str]) -> list[Finding]:
    """These findings, a change at a time with the newest first, and each change's in its diff's order."""
    found = findings.with_ids(engine.store, ids)
    age = {finding.checkpoint: number for number, finding in enumerate(found)}
    return sorted(found, key=lambda finding: (-age[finding.checkpoint], finding.location))
