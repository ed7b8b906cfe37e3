"""Findings, each loaded with its alarm's labels and marks."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from operator import attrgetter

from peewee import SQL, ColumnBase, Table, fn

from cervello_tui.domain.finding import Evidence, Finding, Location
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.domain.run import Run
from cervello_tui.store import labels
from cervello_tui.store.database import Store, among, columns

FINDING = Table("finding")
#: The fields that are stored just as they are.
_PLAIN = (
    *("id", "checkpoint", "run", "reviewer", "category", "severity", "confidence"),
    *("rule", "call", "refutation", "title", "explanation", "suggestion"),
)
_COLUMNS = ("alarm", *Location._fields, "evidence", *_PLAIN)


def add(store: Store, findings: Iterable[Finding], alarms: Mapping[str, str] | None = None) -> int:
    """Store findings, without their labels or marks; return how many were new. `alarms` gives some another alarm."""
    joined, plain = alarms or {}, attrgetter(*_PLAIN)
    rows = (
        (joined.get(finding.id, finding.alarm), *finding.location, evidence_json(finding), *plain(finding))
        for finding in findings
    )
    return store.insert_tuples(FINDING, _COLUMNS, rows)


def evidence_json(finding: Finding) -> str:
    return json.dumps([asdict(item) for item in finding.evidence]) if finding.evidence else "[]"


def add_evidence(store: Store, id: str, evidence: Evidence) -> None:
    appended = fn.json_insert(FINDING.c.evidence, "$[#]", fn.json(json.dumps(asdict(evidence))))
    store.run(FINDING.update({FINDING.c.evidence: appended}).where(FINDING.c.id == id))


def refute(store: Store, id: str, reason: str) -> None:
    store.run(FINDING.update({FINDING.c.refutation: reason}).where(FINDING.c.id == id))


def of_checkpoint(store: Store, checkpoint: str, alarm: str | None = None) -> list[Finding]:
    where = FINDING.c.checkpoint == checkpoint
    return select(store, where & (FINDING.c.alarm == alarm) if alarm else where)


def with_ids(store: Store, ids: Iterable[str]) -> list[Finding]:
    return select(store, among(FINDING.c.id, ids))


def alarms(store: Store, ids: Iterable[str]) -> dict[str, str]:
    """The alarm of each of these findings that is stored."""
    return dict(store.rows(FINDING.select(FINDING.c.id, FINDING.c.alarm).where(among(FINDING.c.id, ids))))


def alarms_of_run(store: Store, run: Run) -> set[str]:
    where = (FINDING.c.checkpoint == run.checkpoint) & (FINDING.c.run == run.id)
    return {alarm for (alarm,) in store.rows(FINDING.select(FINDING.c.alarm).where(where))}


def ids_starting(store: Store, prefix: str, limit: int) -> list[str]:
    query = FINDING.select(FINDING.c.id).where(FINDING.c.id.between(prefix, prefix + "\U0010ffff"))
    return [id for (id,) in store.rows(query.order_by(FINDING.c.id).limit(limit))]


def select(store: Store, where: ColumnBase | None = None) -> list[Finding]:
    """Oldest first. With no condition, every stored finding."""
    earlier, later = FINDING.alias("earlier"), FINDING.alias("later")
    before = (earlier.c.alarm == FINDING.c.alarm) & (earlier.c.seq < FINDING.c.seq)
    again = (
        (later.c.alarm == FINDING.c.alarm) & (later.c.reviewer == FINDING.c.reviewer) & (later.c.seq > FINDING.c.seq)
    )
    # A miss's other records are copies, which may be of older checkpoints.
    superseded = (FINDING.c.reviewer != MISSED) & fn.EXISTS(later.select(SQL("1")).where(again))
    repeated = fn.EXISTS(earlier.select(SQL("1")).where(before))
    query = FINDING.select(*columns(FINDING, *_COLUMNS), repeated, superseded).where(where)
    with store.snapshot():
        rows = store.rows(query.order_by(FINDING.c.seq))
        alarms = None if where is None else {row[0] for row in rows}
        labelled, marked = labels.labels_of(store, alarms), labels.marks_of(store, alarms)
    return [
        Finding(
            alarm=alarm,
            location=Location(path, start_line, end_line),
            evidence=() if evidence == "[]" else tuple(Evidence(**item) for item in json.loads(evidence)),
            labels=tuple(labelled.get(alarm, ())),
            marks=tuple(marked.get(alarm, ())),
            repeated=bool(is_repeated),
            superseded=bool(is_superseded),
            **dict(zip(_PLAIN, plain, strict=True)),
        )
        for alarm, path, start_line, end_line, evidence, *plain, is_repeated, is_superseded in rows
    ]
