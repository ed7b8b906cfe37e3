"""Dropping old checkpoints that the owner has put no work into."""

import json
from collections.abc import Sequence

from peewee import SQL, fn

from cervello_tui.store.calls import CALL
from cervello_tui.store.checkpoints import BODY, CHECKPOINT, DOUBTED, Listed
from cervello_tui.store.database import Store, among, columns
from cervello_tui.store.findings import FINDING
from cervello_tui.store.labels import LABEL, MARK
from cervello_tui.store.runs import RUN


def untouched(store: Store, before: int) -> list[Listed]:
    """Those with no owner's label (even one taken back), note, verb, reproduction, or mark that they were read."""
    one = SQL("1")
    labelled = LABEL.select(one).where((LABEL.c.alarm == FINDING.c.alarm) & (LABEL.c.kind == "owner"))
    marked = MARK.select(one).where((MARK.c.subject == FINDING.c.alarm) & (MARK.c.kind != "shown"))
    worked_on = fn.EXISTS(labelled) | fn.EXISTS(marked) | FINDING.c.evidence.contains('"kind": "test"')
    kept = fn.EXISTS(FINDING.select(one).where((FINDING.c.checkpoint == CHECKPOINT.c.id) & worked_on))
    read = fn.EXISTS(MARK.select(one).where(MARK.c.subject == CHECKPOINT.c.id))
    query = CHECKPOINT.select(*columns(CHECKPOINT, "id title at")).where((CHECKPOINT.c.at < before) & ~kept & ~read)
    return [Listed(*row) for row in store.rows(query.order_by(CHECKPOINT.c.at))]


def drop(store: Store, ids: Sequence[str], before: int) -> None:
    """Call it in the transaction that chose the ids."""
    theirs = among(FINDING.c.checkpoint, ids)
    raised = store.rows(FINDING.select(FINDING.c.alarm, FINDING.c.run).where(theirs))
    store.run(FINDING.delete().where(theirs))
    # A run that raised nothing stays: what it cost is part of its reviewer's cost for each real finding.
    store.run(RUN.delete().where(among(RUN.c.id, {run for _, run in raised if run})))
    for table, alarm in ((LABEL, LABEL.c.alarm), (MARK, MARK.c.subject)):
        orphaned = alarm.not_in(FINDING.select(FINDING.c.alarm))
        store.run(table.delete().where(among(alarm, {alarm for alarm, _ in raised}) & orphaned))
    cited = FINDING.select(FINDING.c.call).where(FINDING.c.call.is_null(False))
    store.run(CALL.delete().where((CALL.c.at < before) & CALL.c.id.not_in(cited)))
    store.run(CHECKPOINT.delete().where(among(CHECKPOINT.c.id, ids)))
    lists = store.rows(CHECKPOINT.select(CHECKPOINT.c.files))
    needed = {file["digest"] for (listed,) in lists for file in json.loads(listed)}
    for table in (BODY, DOUBTED):
        store.run(table.delete().where(~among(table.c.digest, needed)))
