"""The one way in for new findings, whoever raised them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import fields, replace

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Claim, Finding, Location
from cervello_tui.domain.quoted_keys import masked
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.domain.run import Run
from cervello_tui.domain.text import digest
from cervello_tui.engine import misses
from cervello_tui.engine.carrying import Carrier, by_path
from cervello_tui.engine.core import Engine
from cervello_tui.identity.matching import Cited, is_near, match
from cervello_tui.identity.placing import Pin
from cervello_tui.store import checkpoints, findings, labels, pins, runs
from cervello_tui.store.database import Store

_CLAIM_FIELDS = [field.name for field in fields(Claim)]


def record(engine: Engine, checkpoint: Checkpoint, run: Run, claims: Sequence[Claim]) -> list[Finding]:
    """Store the run as it now stands, with claims whose places have been checked; return them as findings.

    A claim that raises an earlier alarm again joins it, and so has its labels and marks.
    Recording a claim again adds nothing, so a run can be recorded after each part.
    """
    store = engine.store
    checkpoints.save(store, checkpoint)
    carrier = Carrier(engine, checkpoint)
    carrier.adopt()
    raised = {finding.id: finding for finding in (_finding(run, claim) for claim in masked(claims))}
    stored = findings.alarms(store, raised)
    taken = {*stored.values(), *findings.alarms_of_run(store, run)}
    new = [finding for finding in raised.values() if finding.id not in stored]
    new_pins = {pin.finding: pin for pin in carrier.pin(new)}
    given = set(taken)
    alarms = _inherited(engine, carrier, new, new_pins.values(), given)
    names = {one.id: _alarm_name(one, new_pins[one.id]) for one in new if one.id not in alarms}
    # An alarm that has a pin here was weighed above, and may stand somewhere else by now.
    given |= pins.pinned_alarms(store, names.values())
    for id, name in names.items():
        if name not in given:
            given.add(name)
            alarms[id] = name
    earlier = carrier.earlier(run.reviewer)
    raised_again = {*taken, *alarms.values()}
    passed = _read_past(engine, carrier, run, [pin for pin in earlier if pin.alarm not in raised_again])
    witnessed = carrier.witnessed()

    with store.transaction():
        # Another part of this run may have been recorded meanwhile.
        taken = findings.alarms_of_run(store, run)
        alarms = {id: alarm for id, alarm in alarms.items() if alarm not in taken}
        runs.save(store, run)
        findings.add(store, new, alarms)
        pins.save_work(store, witnessed, carrier.lines, checkpoint.id)
        pins.set_state(store, (pin.finding for pin in earlier if pin.alarm in raised_again), "superseded")
        pins.set_state(store, _not_kept(store, passed), "dropped")
        pins.set_state(store, stored, "live")
        filed = findings.alarms(store, new_pins)
        pins.add(store, (pin._replace(alarm=filed[id]) for id, pin in new_pins.items()), carrier.work)
    if run.reviewer != MISSED:
        misses.take_earlier(engine, checkpoint, carrier)
    return [replace(one, superseded=False) if one.superseded else one for one in findings.with_ids(store, raised)]


def _finding(run: Run, claim: Claim) -> Finding:
    id = digest(
        run.checkpoint, run.reviewer, *claim.location, claim.category, claim.rule, claim.title, claim.explanation
    )
    claimed = {name: getattr(claim, name) for name in _CLAIM_FIELDS}
    return Finding(id=id, alarm=id, checkpoint=run.checkpoint, reviewer=run.reviewer, run=run.id, **claimed)


def _alarm_name(finding: Finding, pin: Pin) -> str:
    """For a new alarm. Every clone gives the same words on the same code one name, so teammates' labels meet."""
    if not pin.anchor.length:
        return finding.id
    said = finding.reviewer, finding.category, finding.rule, finding.title, finding.explanation
    return digest(finding.location.path, *pin.anchor._replace(alone=False), *said)


def _inherited(
    engine: Engine, carrier: Carrier, new: Sequence[Finding], new_pins: Collection[Pin], taken: set[str]
) -> dict[str, str]:
    """By id, the alarm of each new finding that raises an earlier one again, from any change. Those join `taken`."""
    files = by_path(new)
    candidates = [pin for pin in pins.like(engine.store, new_pins) if pin.alarm not in taken]
    # The same symbol and code under another path may be the same file, renamed.
    elsewhere = {(pin.anchor.symbol, pin.anchor.code) for pin in candidates if pin.location.path not in files}
    suspects = sorted({pin.location.path for pin in new_pins if (pin.anchor.symbol, pin.anchor.code) in elsewhere})
    places = carrier.placer.place(candidates, also=suspects)
    starts = {(finding.location.path, finding.location.start_line) for finding in new}
    near = [id for id, place in places.items() if is_near(place.location, starts)]
    earlier: dict[str, list[tuple[Finding, Location]]] = defaultdict(list)
    for finding in reversed(findings.with_ids(engine.store, near)):
        location = places[finding.id].location
        earlier[location.path].append((finding, location))
    alarms: dict[str, str] = {}
    for path, anchors in carrier.placer.files(earlier):
        layout = anchors.layout
        cited = [Cited(finding, *layout.trimmed(*finding.location.lines)) for finding in files[path]]
        before = [Cited(finding, *layout.trimmed(*location.lines)) for finding, location in earlier[path]]
        alarms |= match(cited, before, layout, taken)
    return alarms


def _read_past(engine: Engine, carrier: Carrier, run: Run, unraised: Sequence[Pin]) -> list[Pin]:
    """The reviewer's earlier findings whose files it has now read to the end without raising them."""
    if not run.reviewed or not unraised:
        return []
    reviewed, places = set(run.reviewed), carrier.carried(unraised)
    same_work = pins.live_in(engine.store, carrier.work, run.reviewer)

    def was_read(pin: Pin) -> bool:
        if (place := places.get(pin.finding)) is None:
            # Code that is missing from another view of the work, such as one commit of it, is not gone.
            return pin.finding in same_work and pin.location.path in reviewed
        return place.location.path in reviewed and (place.on_changed_lines or pin.base == carrier.work.base)

    return list(filter(was_read, unraised))


def _not_kept(store: Store, passed: Sequence[Pin]) -> set[str]:
    """What the owner calls real, or anyone has confirmed, stays until its code changes."""
    alarms = {pin.alarm for pin in passed}
    judged = labels.labels_of(store, alarms).keys() | labels.marks_of(store, alarms).keys()
    found = findings.with_ids(store, (pin.finding for pin in passed if pin.alarm in judged))
    kept = {one.id for one in found if one.label == "real" or one.confirmed}
    return {pin.finding for pin in passed} - kept
