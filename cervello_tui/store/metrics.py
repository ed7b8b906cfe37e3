"""Everything that the statistics need, read in a few lean queries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from peewee import Case, ColumnBase

from cervello_tui.domain.finding import Finding
from cervello_tui.domain.label import Label
from cervello_tui.stats.history import UNRATED, History, Record, RunFacts, fully_read
from cervello_tui.store import labels
from cervello_tui.store.database import Store, among, columns
from cervello_tui.store.findings import FINDING
from cervello_tui.store.label_files import UNRATED_FINDING, change_marks
from cervello_tui.store.labels import LABEL
from cervello_tui.store.runs import RUN

_Row = TypeVar("_Row", Record, RunFacts)


def history(store: Store) -> History:
    with store.snapshot():
        return History(_records(store), _labels(store), _runs(store), fully_read(change_marks(store)))


def history_of_change(store: Store, checkpoint: str, standing: Sequence[Finding]) -> History:
    """One checkpoint's runs, with the findings that stand on it at their places there."""
    alarms = {finding.alarm for finding in standing}
    with store.snapshot():
        stored = _records(store, among(FINDING.c.alarm, alarms))
        runs, marks = _runs(store, RUN.c.checkpoint == checkpoint), labels.marks_of(store, [checkpoint])
        log = labels.labels_of(store, alarms)
    by_id = {record.id: record for record in stored}
    # A finding that an earlier run paid for is not credited to this one.
    first_run = {(record.alarm, record.reviewer): record.run for record in reversed(stored)}
    records = [
        by_id[finding.id]._replace(
            checkpoint=checkpoint, run=first_run[finding.alarm, finding.reviewer], **finding.location._asdict()
        )
        for finding in standing
    ]
    return History(records, log, runs, fully_read(marks))


def _records(store: Store, where: ColumnBase | None = None) -> list[Record]:
    unrated = FINDING.c.id.in_(UNRATED_FINDING.select(UNRATED_FINDING.c.finding))
    query = FINDING.select(
        *columns(FINDING, "id alarm checkpoint run reviewer path start_line end_line category"),
        Case(None, [(unrated, UNRATED)], FINDING.c.severity),
        FINDING.c.refutation != "",
    )
    return _named(Record, store.rows((query if where is None else query.where(where)).order_by(FINDING.c.seq)))


def _runs(store: Store, where: ColumnBase | None = None) -> list[RunFacts]:
    query = RUN.select(*columns(RUN, " ".join(RunFacts._fields)))
    return _named(RunFacts, store.rows(query if where is None else query.where(where)))


def _labels(store: Store) -> Mapping[str, Sequence[Label]]:
    """As `labels.labels_of`, but with no reasons, and no sort of the whole table."""
    logs: dict[str, list[Label]] = defaultdict(list)
    new = partial(tuple.__new__, Label)
    for alarm, by, kind, label, at, seen in store.rows(LABEL.select(*columns(LABEL, "alarm by kind label at seen"))):
        log = logs[alarm]
        log.append(new((by, kind, label, at, tuple(seen.split("\n")) if seen else (), "")))
        if len(log) > 1 and log[-2].at > at:
            log.sort(key=lambda label: label.at)
    return logs


def _named(kind: type[_Row], rows: Iterable[tuple[object, ...]]) -> list[_Row]:
    # A named tuple's own constructor is Python code, and takes three times as long.
    return list(map(partial(tuple.__new__, kind), rows))
