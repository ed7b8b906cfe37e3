"""Everything that the statistics need, read in a few lean queries."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from sys import intern
from typing import Any

from peewee import Case, ColumnBase, fn

from cervello_tui.domain.finding import CATEGORIES, Category, Finding
from cervello_tui.domain.label import fully_read
from cervello_tui.stats.history import UNRATED, History, Record, RunFacts, Said
from cervello_tui.store import labels
from cervello_tui.store.database import Store, among, columns
from cervello_tui.store.findings import FINDING
from cervello_tui.store.label_files import UNRATED_FINDING
from cervello_tui.store.labels import LABEL
from cervello_tui.store.runs import RUN

#: ASCII's separators, which no name holds.
_FIELD, _LABEL = "\x1f", "\x1e"
_CATEGORIES: dict[str, Category] = {category: category for category in CATEGORIES}
_UNLABELLED = (Said(()), 0)


def history(store: Store) -> History:
    with store.snapshot():
        return History(_records(store), _runs(store), fully_read(labels.change_marks(store)))


def history_of_change(store: Store, checkpoint: str, standing: Sequence[Finding]) -> History:
    """One checkpoint's runs, with the findings that stand on it at their places there."""
    alarms = {finding.alarm for finding in standing}
    with store.snapshot():
        stored = _records(store, alarms)
        runs, marks = _runs(store, RUN.c.checkpoint == checkpoint), labels.marks_of(store, [checkpoint])
    by_id = {record.id: record for record in stored}
    # A finding that an earlier run paid for is not credited to this one.
    first_run = {(record.alarm, record.reviewer): record.run for record in reversed(stored)}
    records = [
        replace(
            by_id[finding.id],
            checkpoint=checkpoint,
            run=first_run[finding.alarm, finding.reviewer],
            **finding.location._asdict(),
        )
        for finding in standing
    ]
    return History(records, runs, fully_read(marks))


def _records(store: Store, alarms: Collection[str] | None = None) -> list[Record]:
    """Of these alarms or of all, oldest first."""
    logs = _logs(store, alarms)
    unrated = FINDING.c.id.in_(UNRATED_FINDING.select(UNRATED_FINDING.c.finding))
    query = FINDING.select(
        FINDING.c.id,
        fn.NULLIF(FINDING.c.alarm, FINDING.c.id),
        *columns(FINDING, "checkpoint run reviewer path start_line end_line category"),
        Case(None, [(unrated, UNRATED)], FINDING.c.severity),
        FINDING.c.refutation != "",
    )
    if alarms is not None:
        query = query.where(among(FINDING.c.alarm, alarms))
    records = []
    for row in store.each_row(query.order_by(FINDING.c.seq)):
        id, other_alarm, checkpoint, run, reviewer, path, start, end, category, severity, refuted = row
        alarm = other_alarm or id
        said, labelled_at = logs.get(alarm, _UNLABELLED)
        # Equal strings are shared, which keeps every later pass in the processor's cache.
        record = Record(
            id, alarm, intern(checkpoint), run and intern(run), intern(reviewer), intern(path), start, end,
            _CATEGORIES[category], intern(severity), refuted == 1, said, said.verdict, labelled_at,
        )  # fmt: skip
        records.append(record)
    return records


def _logs(store: Store, alarms: Collection[str] | None) -> dict[str, tuple[Said, int]]:
    """By alarm, its labels and when an owner first gave one. Each log comes as a text; equal ones are parsed once."""
    label = fn.PRINTF(_FIELD.join(["%s"] * 4), *columns(LABEL, "by kind label seen"))
    first = fn.MIN(LABEL.c.at).filter(LABEL.c.kind == "owner")
    # SQLite groups by walking an index, and each index on labels has one author's in the order of their times.
    query = LABEL.select(LABEL.c.alarm, fn.GROUP_CONCAT(label, _LABEL), first).group_by(LABEL.c.alarm)
    if alarms is not None:
        query = query.where(among(LABEL.c.alarm, alarms))
    parsed = cache(_said)
    return {alarm: (parsed(log), at or 0) for alarm, log, at in store.each_row(query)}


def _said(log: str) -> Said:
    rows: list[Any] = [label.split(_FIELD, 3) for label in log.split(_LABEL)]
    return Said((by, kind, verdict or None, labels.split_seen(seen)) for by, kind, verdict, seen in rows)


def _runs(store: Store, where: ColumnBase | None = None) -> list[RunFacts]:
    query = RUN.select(*columns(RUN, *RunFacts._fields)).where(where)
    return list(map(RunFacts._make, store.rows(query)))
