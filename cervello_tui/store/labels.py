"""The two append-only logs: labels on alarms, and marks on alarms or checkpoints."""

from collections import defaultdict
from collections.abc import Iterable

from peewee import ColumnBase, Table, fn

from cervello_tui.domain.clock import now
from cervello_tui.domain.label import Label, Mark
from cervello_tui.store.database import Store, among, columns

LABEL = Table("label")
MARK = Table("mark")


def add_label(store: Store, alarm: str, label: Label) -> Label:
    with store.transaction():
        label = label._replace(at=_next_time(store, LABEL, LABEL.c.alarm == alarm))
        insert_labels(store, [(alarm, label)])
    return label


def add_mark(store: Store, subject: str, mark: Mark) -> Mark:
    with store.transaction():
        mark = mark._replace(at=_next_time(store, MARK, MARK.c.subject == subject))
        insert_marks(store, [(subject, mark)])
    return mark


def _next_time(store: Store, log: Table, entries: ColumnBase) -> int:
    """A time that makes a new entry the latest of these, even if the clock has gone back."""
    last: int = store.value(log.select(fn.MAX(log.c.at)).where(entries)) or 0
    return max(now(), last + 1)


def insert_labels(store: Store, labels: Iterable[tuple[str, Label]]) -> int:
    """Insert labels with their own times; return how many were new."""
    return store.insert(
        LABEL, (label._asdict() | {"alarm": alarm, "seen": "\n".join(label.seen)} for alarm, label in labels)
    )


def insert_marks(store: Store, marks: Iterable[tuple[str, Mark]]) -> int:
    return store.insert(MARK, (mark._asdict() | {"subject": subject} for subject, mark in marks))


def labels_of(store: Store, alarms: Iterable[str] | None = None) -> dict[str, list[Label]]:
    """By alarm, oldest first."""
    query = LABEL.select(*columns(LABEL, "alarm by kind label at seen reason")).order_by(LABEL.c.at, LABEL.c.seq)
    if alarms is not None:
        query = query.where(among(LABEL.c.alarm, alarms))
    found = defaultdict(list)
    for alarm, by, kind, label, at, seen, reason in store.rows(query):
        found[alarm].append(Label(by, kind, label, at, tuple(seen.split("\n")) if seen else (), reason))
    return found


def marks_of(store: Store, subjects: Iterable[str] | None = None) -> dict[str, list[Mark]]:
    """By alarm or checkpoint, oldest first."""
    query = MARK.select(*columns(MARK, "subject kind by text at")).order_by(MARK.c.at, MARK.c.seq)
    if subjects is not None:
        query = query.where(among(MARK.c.subject, subjects))
    found = defaultdict(list)
    for subject, *mark in store.rows(query):
        found[subject].append(Mark(*mark))
    return found
