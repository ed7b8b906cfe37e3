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
    """It opens no transaction, so that a pre-label never keeps the owner's waiting."""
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
    rows = ((alarm, one.by, one.kind, one.label, one.at, "\n".join(one.seen), one.reason) for alarm, one in labels)
    return store.insert_tuples(LABEL, ("alarm", *Label._fields), rows)


def insert_marks(store: Store, marks: Iterable[tuple[str, Mark]]) -> int:
    return store.insert_tuples(MARK, ("subject", *Mark._fields), ((subject, *mark) for subject, mark in marks))


def labels_of(store: Store, alarms: Iterable[str] | None = None) -> dict[str, list[Label]]:
    """By alarm, oldest first."""
    query = LABEL.select(*columns(LABEL, "alarm", *Label._fields)).order_by(LABEL.c.at, LABEL.c.seq)
    if alarms is not None:
        query = query.where(among(LABEL.c.alarm, alarms))
    found = defaultdict(list)
    for alarm, by, kind, verdict, at, seen, reason in store.each_row(query):
        found[alarm].append(Label(by, kind, verdict, at, split_seen(seen), reason))
    return found


def split_seen(stored: str) -> tuple[str, ...]:
    return tuple(stored.split("\n")) if stored else ()


def marks_of(store: Store, subjects: Iterable[str] | None = None) -> dict[str, list[Mark]]:
    """By alarm or checkpoint, oldest first."""
    return _marks(store, None if subjects is None else among(MARK.c.subject, subjects))


def change_marks(store: Store) -> dict[str, list[Mark]]:
    """By checkpoint, oldest first."""
    return _marks(store, MARK.c.kind.in_(("read", "unread")))


def _marks(store: Store, where: ColumnBase | None) -> dict[str, list[Mark]]:
    query = MARK.select(*columns(MARK, "subject", *Mark._fields)).where(where).order_by(MARK.c.at, MARK.c.seq)
    found = defaultdict(list)
    for subject, kind, by, text, at in store.each_row(query):
        found[subject].append(Mark(kind, by, text, at))
    return found
