"""Pins and lines of work: what lets a finding be found again in another checkpoint."""

import json
from collections.abc import Collection, Iterable
from operator import attrgetter
from typing import Any, Literal

from peewee import SQL, ColumnBase, Table, fn

from cervello_tui.domain.clock import now
from cervello_tui.domain.finding import Location
from cervello_tui.identity.anchor import Anchor
from cervello_tui.identity.placing import Pin
from cervello_tui.identity.work import Witness, Work
from cervello_tui.store.database import Store, among, columns
from cervello_tui.store.findings import FINDING

PIN = Table("pin")
WORK = Table("work")
VERSION = Table("version")
#: `live` pins are carried to later checkpoints. A `dropped` one is not, but can still be raised again.
State = Literal["live", "dropped", "superseded"]
#: A pin's own columns. Those of its location and its anchor follow.
_PLAIN = ("finding", "alarm", "reviewer", "checkpoint", "base", "origin", "version", "on_changed_lines")
_COLUMNS = (*_PLAIN, *Location._fields, *Anchor._fields)
#: How many of the latest stretches to ask, of each kind. Older ones are reached through the line that they share.
_RECENT = 8


def add(store: Store, pins: Iterable[Pin], work: Work, state: State = "live") -> None:
    plain = attrgetter(*_PLAIN)
    rows = ((*plain(pin), *pin.location, *pin.anchor, work.id, state) for pin in pins)
    store.insert_tuples(PIN, (*_COLUMNS, "work", "state"), rows, replace=True)


def set_state(store: Store, findings: Iterable[str], state: State) -> None:
    store.run(PIN.update({PIN.c.state: state}).where(among(PIN.c.finding, findings)))


def live(store: Store, lines: Collection[str], other_than: str, reviewer: str | None, alarm: str | None) -> list[Pin]:
    """Those of some lines of work, from every checkpoint but one, and perhaps of one reviewer or alarm."""
    works = WORK.select(WORK.c.id).where(among(WORK.c.line, lines))
    where = PIN.c.work.in_(works) & (PIN.c.state == "live") & (PIN.c.checkpoint != other_than)
    for column, value in ((PIN.c.reviewer, reviewer), (PIN.c.alarm, alarm)):
        if value:
            where &= column == value
    return _select(store, where)


def live_in(store: Store, work: Work, reviewer: str) -> set[str]:
    where = (PIN.c.work == work.id) & (PIN.c.state == "live") & (PIN.c.reviewer == reviewer)
    return {id for (id,) in store.rows(PIN.select(PIN.c.finding).where(where))}


def like(store: Store, new: Collection[Pin]) -> list[Pin]:
    """Those that new pins may raise again: in one of their files and symbols, or anywhere on the same code."""
    paths = {path for pin in new for path in (pin.location.path, pin.origin)}
    symbols, codes = {pin.anchor.symbol for pin in new}, {pin.anchor.code for pin in new}
    current = PIN.c.state.in_(["live", "dropped"])
    # The cast keeps SQLite from looking up every pair of a path and a symbol in the index.
    in_symbol = _select(store, current & among(PIN.c.path, paths) & among(PIN.c.symbol.cast("TEXT"), symbols))
    on_code = _select(store, current & among(PIN.c.code, codes))
    # The same code counts in a renamed file or a renamed symbol, but not in both.
    wanted = (pin for pin in on_code if (pin.location.path in paths) != (pin.anchor.symbol in symbols))
    return [*in_symbol, *wanted]


def of_findings(store: Store, ids: Iterable[str]) -> list[Pin]:
    return _select(store, among(PIN.c.finding, ids))


def pinned_alarms(store: Store, alarms: Iterable[str]) -> set[str]:
    """Those of them that have a pin."""
    query = FINDING.select(FINDING.c.alarm).join(PIN, on=PIN.c.finding == FINDING.c.id)
    return {alarm for (alarm,) in store.rows(query.where(among(FINDING.c.alarm, alarms)))}


def unpinned(store: Store, checkpoint: str) -> list[str]:
    """The checkpoint's findings that came from a label file, and have not yet met their code."""
    pinned = fn.EXISTS(PIN.select(SQL("1")).where(PIN.c.finding == FINDING.c.id))
    return [
        id for (id,) in store.rows(FINDING.select(FINDING.c.id).where((FINDING.c.checkpoint == checkpoint) & ~pinned))
    ]


def works_near(store: Store, work: Work, branch: str) -> list[Work]:
    """The stretches that this one may continue: itself, and the latest on its base, on the branch and anywhere."""
    query = WORK.select(*columns(WORK, *Work._fields)).order_by(WORK.c.at.desc()).limit(_RECENT)
    conditions = (WORK.c.id == work.id, WORK.c.base == work.base, WORK.c.branch == branch, SQL("1"))
    rows = dict.fromkeys(row for where in conditions for row in store.rows(query.where(where)))
    return [
        Work(id, base, on_branch, line, tuple(map(Witness._make, json.loads(witnesses))))
        for id, base, on_branch, line, witnesses in rows
    ]


def save_work(store: Store, work: Work, lines: Collection[str], checkpoint: str) -> None:
    """Store the stretch that a checkpoint is in, and join into one the lines that it continues."""
    store.insert(VERSION, [{"work": work.id, "checkpoint": checkpoint}])
    line = min(lines, default=work.id)
    store.run(WORK.update({WORK.c.line: line}).where(among(WORK.c.line, lines)))
    row = work._asdict() | {"line": line, "witnesses": json.dumps(work.witnesses), "at": now()}
    store.insert(WORK, [row], replace=True)


def _select(store: Store, where: ColumnBase) -> list[Pin]:
    query = PIN.select(*columns(PIN, *_COLUMNS)).where(where).order_by(SQL("rowid"))
    return list(map(_pin, store.each_row(query)))


def _pin(row: tuple[Any, ...]) -> Pin:
    finding, alarm, reviewer, checkpoint, base, origin, version, on_changed_lines, path, start, end, *anchor = row
    location = Location(path, start, end)
    return Pin(finding, alarm, reviewer, checkpoint, base, location, origin, version, on_changed_lines, Anchor(*anchor))
