"""Gives a missed defect a record in each reviewed checkpoint that holds its code.

So it counts against a reviewer that read the code before or after an edit elsewhere, and against none that read the
change before the code was written or after it was mended. Label files carry these records like any other.
"""

from collections.abc import Sequence
from dataclasses import replace

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.domain.text import digest
from cervello_tui.engine.carrying import Carrier
from cervello_tui.engine.core import Engine
from cervello_tui.identity.placing import Pin
from cervello_tui.store import checkpoints, findings, pins, versions

#: How many checkpoints back a new miss is looked for.
_REACH = 50


def take_earlier(engine: Engine, checkpoint: Checkpoint, carrier: Carrier) -> None:
    """For a checkpoint that is being reviewed."""
    _copy(engine, checkpoint, carrier, carrier.earlier(MISSED))


def spread(engine: Engine, checkpoint: Checkpoint, miss: Finding) -> None:
    """For a miss that has just been marked on this checkpoint."""
    pinned = pins.of_findings(engine.store, [miss.id])
    stored = versions.of_lines(engine.store, Carrier(engine, checkpoint).lines)
    for id in list(dict.fromkeys(version.checkpoint for version in stored))[:_REACH]:
        if other := checkpoints.load(engine.store, id):
            _copy(engine, other, Carrier(engine, other), pinned)


def _copy(engine: Engine, checkpoint: Checkpoint, carrier: Carrier, pinned: Sequence[Pin]) -> None:
    store = engine.store
    lacking = [pin for pin in pinned if not findings.of_checkpoint(store, checkpoint.id, pin.alarm)]
    if not lacking:
        return
    places = carrier.carried(lacking)
    copies = {
        miss.alarm: replace(
            miss, id=digest(checkpoint.id, miss.alarm), checkpoint=checkpoint.id, location=place.location, run=None
        )
        for miss in findings.with_ids(store, places)
        if miss.label and (place := places[miss.id]).location.path in checkpoint.by_path
    }
    new_pins = carrier.pin(copies.values())
    with store.transaction():
        findings.add(store, copies.values())
        # The first record goes on carrying the miss to other checkpoints.
        pins.add(store, new_pins, carrier.work, "superseded")
