"""What the pre-labeler learns from: the owner's latest verdicts."""

from collections.abc import Iterator

from peewee import fn

from cervello_tui.domain.finding import Finding
from cervello_tui.store import findings
from cervello_tui.store.database import Store
from cervello_tui.store.findings import FINDING
from cervello_tui.store.labels import LABEL
from cervello_tui.store.pins import PIN, WORK

#: Findings that are loaded at once, with all their labels and marks.
_BATCH = 100


def labelled_elsewhere(store: Store, checkpoint: str, most: int) -> Iterator[Finding]:
    """One record of each alarm that an owner labelled lately in other changes, oldest first.

    A verdict from the change being judged would hand the model the answer, and flatter its agreement. A change has
    a new checkpoint after every edit, so its whole line of work is left out.
    """
    its_works = PIN.select(PIN.c.work).where(PIN.c.checkpoint == checkpoint)
    its_lines = WORK.select(WORK.c.line).where(WORK.c.id.in_(its_works))
    its_alarms = PIN.select(PIN.c.alarm).where(PIN.c.work.in_(WORK.select(WORK.c.id).where(WORK.c.line.in_(its_lines))))
    # Findings from a label file may have no pins yet.
    unpinned = FINDING.select(FINDING.c.alarm).where(FINDING.c.checkpoint == checkpoint)
    elsewhere = (LABEL.c.kind == "owner") & LABEL.c.alarm.not_in(its_alarms) & LABEL.c.alarm.not_in(unpinned)
    latest = LABEL.select(LABEL.c.alarm).where(elsewhere).order_by(LABEL.c.seq.desc()).limit(most)
    newest = FINDING.select(fn.MAX(FINDING.c.seq)).where(FINDING.c.alarm.in_(latest)).group_by(FINDING.c.alarm)
    numbers = sorted(seq for (seq,) in store.rows(newest))
    for start in range(0, len(numbers), _BATCH):
        batch = findings.select(store, FINDING.c.seq.in_(numbers[start : start + _BATCH]))
        yield from (finding for finding in batch if finding.label)
