"""What is left to label, over all changes."""

from typing import Any

from peewee import SQL, fn

from cervello_tui.domain.reviewer import MISSED
from cervello_tui.store.checkpoints import CHECKPOINT
from cervello_tui.store.database import Store
from cervello_tui.store.findings import FINDING
from cervello_tui.store.labels import LABEL

_ABOVE_ANY_SEQ = 1 << 48


def _unlabelled() -> Any:
    """No owner has a label on the finding's alarm that they have not since taken back."""
    later = LABEL.alias("later")
    same_owner = (later.c.alarm == LABEL.c.alarm) & (later.c.by == LABEL.c.by) & (later.c.kind == "owner")
    replaced = fn.EXISTS(later.select(SQL("1")).where(same_owner & (later.c.at > LABEL.c.at)))
    owners = (LABEL.c.alarm == FINDING.c.alarm) & (LABEL.c.kind == "owner") & LABEL.c.label.is_null(False)
    return ~fn.EXISTS(LABEL.select(SQL("1")).where(owners & ~replaced))


def counts(store: Store) -> dict[str, tuple[int, int]]:
    """For each checkpoint with findings: how many, and how many of them are unlabelled."""
    query = FINDING.select(FINDING.c.checkpoint, fn.COUNT(SQL("*")), fn.SUM(_unlabelled()))
    # A miss with no label has been undone.
    rows = store.rows(query.where((FINDING.c.reviewer != MISSED) | ~_unlabelled()).group_by(FINDING.c.checkpoint))
    return {checkpoint: (total, left) for checkpoint, total, left in rows}


def unlabelled_ids(store: Store, limit: int) -> list[str]:
    """The latest record of each unlabelled finding, newest first. Those whose code is not stored come last."""
    has_code = fn.EXISTS(CHECKPOINT.select(SQL("1")).where(CHECKPOINT.c.id == FINDING.c.checkpoint))
    newest = fn.MAX(FINDING.c.seq + has_code * _ABOVE_ANY_SEQ)
    query = FINDING.select(FINDING.c.id, newest).where((FINDING.c.reviewer != MISSED) & _unlabelled())
    return [
        id
        for id, _ in store.rows(
            query.group_by(FINDING.c.alarm, FINDING.c.reviewer).order_by(newest.desc()).limit(limit)
        )
    ]
