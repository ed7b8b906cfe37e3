"""Looking findings up, as they stand in a change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding, Location
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.engine.core import Engine
from cervello_tui.store import findings

if TYPE_CHECKING:
    from cervello_tui.engine.carrying import Carrier


def of_change(engine: Engine, checkpoint: Checkpoint) -> list[Finding]:
    """The findings that stand on this checkpoint, hidden ones included, in the diff's order.

    They are its own, and those from the same line of work whose code still stands, at their places here.
    There is one for each alarm and reviewer.
    """
    return _standing(engine, checkpoint)


def everything(engine: Engine, checkpoint: Checkpoint) -> list[Finding]:
    """Every stored finding, with its lifecycle as seen from this checkpoint."""
    stored = [one for one in findings.select(engine.store) if not _is_undone(one)]
    return _seen_from(engine, checkpoint, stored, of_change(engine, checkpoint))


def as_seen(engine: Engine, checkpoint: Checkpoint, finding: Finding) -> Finding:
    """One finding with its lifecycle as seen from this checkpoint and, if it stands there, its place there."""
    return _seen_from(engine, checkpoint, [finding], _standing(engine, checkpoint, finding.alarm))[0]


def get(engine: Engine, prefix: str) -> Finding:
    """The finding with this id, or the only one whose id starts so."""
    prefix = prefix.strip()
    ids = prefix and (
        findings.ids_starting(engine.store, prefix, 6) or findings.ids_starting(engine.store, prefix.lower(), 6)
    )
    if not ids:
        raise CervelloError(f"No finding has the id `{prefix}`. `cervello findings --all` lists them.")
    if len(ids) > 1 and ids[0] != prefix:
        raise CervelloError(f"`{prefix}` starts several ids, such as {', '.join(ids[:5])}. Give more of it.")
    return findings.with_ids(engine.store, ids[:1])[0]


def _standing(engine: Engine, checkpoint: Checkpoint, alarm: str | None = None) -> list[Finding]:
    carrier = _carrier(engine, checkpoint)
    carrier.adopt()
    with engine.store.snapshot():
        own = {(one.alarm, one.reviewer): one for one in findings.of_checkpoint(engine.store, checkpoint.id, alarm)}
        earlier = [pin for pin in carrier.earlier(alarm=alarm) if (pin.alarm, pin.reviewer) not in own]
    places = carrier.carried(earlier)
    carried = {(one.alarm, one.reviewer): one for one in findings.with_ids(engine.store, places)}
    standing = [
        *(_at(one, one.location) for one in own.values()),
        *(_at(one, places[one.id].location) for one in carried.values()),
    ]
    return sorted((one for one in standing if not _is_undone(one)), key=lambda one: one.location)


def _is_undone(finding: Finding) -> bool:
    """Undoing a missed defect takes its label back, and nothing is left to show."""
    return finding.reviewer == MISSED and not finding.label


def _carrier(engine: Engine, checkpoint: Checkpoint) -> "Carrier":
    """Imported late, since commands that only look an id up need none of it."""
    from cervello_tui.engine.carrying import Carrier

    return Carrier(engine, checkpoint)


def _at(finding: Finding, location: Location) -> Finding:
    """The finding as the one that now stands at this place."""
    if finding.superseded or finding.location != location:
        return replace(finding, superseded=False, location=location)
    return finding


def _seen_from(
    engine: Engine, checkpoint: Checkpoint, found: Sequence[Finding], here: Sequence[Finding]
) -> list[Finding]:
    from cervello_tui.store import pins

    standing = {(one.alarm, one.reviewer): one for one in here}
    others = (one.id for one in found if not one.superseded and (one.alarm, one.reviewer) not in standing)
    # A finding that is known only from a label file has no pin, and nothing says that its code has changed.
    pinned = pins.of_findings(engine.store, others)
    stale = {pin.finding for pin in pinned} - _carrier(engine, checkpoint).placer.place(pinned).keys()

    def seen(finding: Finding) -> Finding:
        if current := standing.get((finding.alarm, finding.reviewer)):
            return current if current.id == finding.id else replace(finding, superseded=True)
        return replace(finding, stale=True) if finding.id in stale else finding

    return list(map(seen, found))
