"""What the owner says about findings, and the everyday verbs that agents may use too."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.clock import now
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Category, Claim, Finding, Location, Severity
from cervello_tui.domain.label import Label, Mark, Verdict, fully_read, latest
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.domain.run import Run
from cervello_tui.domain.text import digest
from cervello_tui.engine.core import Engine
from cervello_tui.store import checkpoints, labels


def label(engine: Engine, finding: Finding, verdict: Verdict | None, *, reveal_after: bool = False) -> Finding:
    """Commit the owner's verdict, or take it back with None. It records which pre-labels could sway it."""
    with engine.store.transaction():
        # Another process may have shown one since this finding was loaded.
        finding = refreshed(engine, finding)
        if own_label(engine, finding):
            # Its pre-labels are in the agreement table by now, where a count can give them away.
            finding = _marked_shown(engine, finding)
        seen = tuple(sorted(finding.influences_on(engine.owner)))
        added = labels.add_label(engine.store, finding.alarm, Label(engine.owner, "owner", verdict, seen=seen))
        finding = replace(finding, labels=(*finding.labels, added))
        return _marked_shown(engine, finding) if reveal_after else finding


def own_label(engine: Engine, finding: Finding) -> Verdict | None:
    """This owner's standing verdict, whatever other owners say."""
    own = latest(finding.labels, "owner").get(engine.owner)
    return own.label if own else None


def reveal(engine: Engine, finding: Finding) -> Finding:
    """Record that the finding's pre-labels are about to be shown. Labels made after this are not blind."""
    with engine.store.transaction():
        return _marked_shown(engine, refreshed(engine, finding))


def _marked_shown(engine: Engine, finding: Finding) -> Finding:
    unseen = sorted(finding.prelabels.keys() - finding.shown_to(engine.owner))
    marks = [labels.add_mark(engine.store, finding.alarm, Mark("shown", engine.owner, by)) for by in unseen]
    return replace(finding, marks=(*finding.marks, *marks))


def reveal_all(engine: Engine, findings: Sequence[Finding]) -> list[Finding]:
    """`reveal` in one write, for the pre-labels that these findings were loaded with."""
    unseen = {one.alarm: sorted(one.prelabels.keys() - one.shown_to(engine.owner)) for one in findings}
    at = now()
    marks = {alarm: [Mark("shown", engine.owner, by, at) for by in names] for alarm, names in unseen.items() if names}
    labels.insert_marks(engine.store, ((alarm, mark) for alarm, new in marks.items() for mark in new))
    return [replace(one, marks=(*one.marks, *marks[one.alarm])) if one.alarm in marks else one for one in findings]


def mark(
    engine: Engine,
    finding: Finding,
    kind: Literal["note", "confirm", "dismiss", "restore"],
    text: str = "",
    *,
    by: str | None = None,
) -> Finding:
    """Add a note or an everyday verb. An agent signs as `agent:NAME`."""
    labels.add_mark(engine.store, finding.alarm, Mark(kind, by or engine.owner, text))
    return refreshed(engine, finding)


def missed(
    engine: Engine,
    checkpoint: Checkpoint,
    location: Location,
    title: str = "",
    category: Category = "other",
    severity: Severity = "major",
) -> Finding:
    """Record a real defect that no reviewer raised."""
    from cervello_tui.engine import misses
    from cervello_tui.engine.recording import record

    file = checkpoint.by_path.get(location.path)
    if file is None or file.excluded:
        raise CervelloError(f"{location.path} is not a reviewed file of this change ({checkpoint.title}).")
    if not checkpoint.has_lines(*location):
        raise CervelloError(f"{location} does not exist: the file's lines are 1 to {file.diff.last_line}.")
    claim = Claim(location=location, category=category, severity=severity, title=title.strip() or "Missed defect")
    run = Run(checkpoint.id, MISSED, "complete", id=digest(checkpoint.id, MISSED))
    (finding,) = record(engine, checkpoint, run, [claim])
    finding = label(engine, finding, "real")
    misses.spread(engine, checkpoint, finding)
    return finding


def mark_read(engine: Engine, checkpoint: Checkpoint, read: bool = True) -> None:
    """Say that the owner has read the whole change, so that it counts toward recall.

    The mark is for the code as it now stands. Taking it back also takes back those on the change's other edits.
    """
    from cervello_tui.engine.carrying import Carrier
    from cervello_tui.store import pins

    store, carrier = engine.store, Carrier(engine, checkpoint)
    checkpoints.save(store, checkpoint)
    others = set() if read else fully_read(labels.marks_of(store, carrier.edits()))
    witnessed, lines = carrier.witnessed(), carrier.lines
    with store.transaction():
        pins.save_work(store, witnessed, lines, checkpoint.id)
        for id in {checkpoint.id, *others}:
            labels.add_mark(store, id, Mark("read" if read else "unread", engine.owner))


def is_read(engine: Engine, checkpoint: Checkpoint) -> bool:
    return bool(fully_read(labels.marks_of(engine.store, [checkpoint.id])))


def refreshed(engine: Engine, finding: Finding) -> Finding:
    """The same view of a finding, with its labels and marks as they now stand."""
    return replace(
        finding,
        labels=tuple(labels.labels_of(engine.store, [finding.alarm])[finding.alarm]),
        marks=tuple(labels.marks_of(engine.store, [finding.alarm])[finding.alarm]),
    )
