"""Tells a reader what has been written since it last looked, so that it need not load everything again."""

from peewee import Select, fn

from cervello_tui.domain.revision import Revision
from cervello_tui.store.database import Store
from cervello_tui.store.findings import FINDING
from cervello_tui.store.labels import LABEL, MARK
from cervello_tui.store.runs import RUN
from cervello_tui.store.settings import SETTING


def current(store: Store) -> Revision:
    edits = SETTING.select(SETTING.c.value).where(SETTING.c.name == "finding_edits")
    highest = [table.select(fn.MAX(table.c.rowid)) for table in (FINDING, RUN, LABEL, MARK)]
    *findings, label, mark = store.rows(Select(columns=[edits, *highest]))[0]
    return Revision(tuple(findings), label or 0, mark or 0)


def alarms_since(store: Store, since: Revision) -> set[str]:
    """Those with a newer label or mark."""
    labelled = LABEL.select(LABEL.c.alarm).where(LABEL.c.seq > since.label)
    marked = MARK.select(MARK.c.subject).where(MARK.c.seq > since.mark)
    return {alarm for (alarm,) in store.rows(labelled + marked)}
