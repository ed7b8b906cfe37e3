"""What the pre-labeler learns from: the owner's latest verdicts."""

from peewee import fn

from cervello_tui.domain.finding import Finding
from cervello_tui.store import findings
from cervello_tui.store.checkpoints import CHECKPOINT
from cervello_tui.store.database import Store, among
from cervello_tui.store.findings import FINDING
from cervello_tui.store.labels import LABEL


def latest_labelled(store: Store, most: int) -> list[Finding]:
    """One record of each alarm that an owner labelled lately, oldest first."""
    query = LABEL.select(LABEL.c.alarm).where(LABEL.c.kind == "owner").order_by(LABEL.c.seq.desc()).limit(most)
    alarms = {alarm for (alarm,) in store.rows(query)}
    newest = FINDING.select(fn.MAX(FINDING.c.seq)).where(among(FINDING.c.alarm, alarms)).group_by(FINDING.c.alarm)
    return [finding for finding in findings.select(store, FINDING.c.seq.in_(newest)) if finding.label]


def checkpoints_on(store: Store, base: str | None) -> set[str]:
    return {id for (id,) in store.rows(CHECKPOINT.select(CHECKPOINT.c.id).where(CHECKPOINT.c.base == base))}
