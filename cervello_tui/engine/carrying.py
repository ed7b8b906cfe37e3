"""Carries earlier findings into a checkpoint, to wherever their code now stands."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Finding
from cervello_tui.engine import changes
from cervello_tui.engine.core import Engine
from cervello_tui.identity import work
from cervello_tui.identity.placing import Pin, Place, Placer
from cervello_tui.store import checkpoints, findings, pins, versions

#: The workbench asks again after every write, and where a pin stands in a checkpoint never changes.
_places: dict[tuple[object, str], dict[str, Place | None]] = {}
_REMEMBERED = 4


class Carrier:
    """One checkpoint's view of the findings before it."""

    def __init__(self, engine: Engine, checkpoint: Checkpoint) -> None:
        self._store = engine.store
        self._checkpoint = checkpoint
        self._branch = engine.repo.branch
        self.work = work.work_of(checkpoint, self._branch)
        self.placer = Placer(changes.tree(engine, checkpoint), partial(checkpoints.load, engine.store))

    @cached_property
    def lines(self) -> set[str]:
        return work.lines_through(self._checkpoint, self.work, pins.works_near(self._store, self.work, self._branch))

    def earlier(self, reviewer: str | None = None, alarm: str | None = None) -> list[Pin]:
        """The live pins of this line of work, from its other checkpoints."""
        return pins.live(self._store, self.lines, self._checkpoint.id, reviewer, alarm)

    def edits(self) -> set[str]:
        """The stored checkpoints that are this change before or after an edit, a commit or a rebase."""
        return {
            version.checkpoint
            for version in versions.of_lines(self._store, self.lines)
            if version.work == self.work.id or (version.branch and version.branch == self.work.branch)
        }

    def carried(self, earlier: Sequence[Pin]) -> dict[str, Place]:
        """By finding, the places of those that belong in this change's list."""
        if len(_places) > _REMEMBERED:
            forget()
        known = _places.setdefault((self._store.path, self._checkpoint.id), {})
        missing = [pin for pin in earlier if pin.finding not in known]
        known |= dict.fromkeys(pin.finding for pin in missing) | self.placer.place(missing, outside=False)
        return {
            pin.finding: place
            for pin in earlier
            if (place := known[pin.finding])
            # Lines that were a change's own, and are now part of the base, have left the change.
            and (place.on_changed_lines or not pin.on_changed_lines or pin.base == self.work.base)
        }

    def pin(self, found: Iterable[Finding]) -> list[Pin]:
        files = by_path(found)
        return [self.placer.pin(one, anchors) for path, anchors in self.placer.files(files) for one in files[path]]

    def witnessed(self) -> work.Work:
        return self.work._replace(witnesses=work.witnesses(self._checkpoint))

    def adopt(self) -> None:
        """Pin this checkpoint's findings that came from a label file, now that their code is at hand."""
        if ids := pins.unpinned(self._store, self._checkpoint.id):
            checkpoints.save(self._store, self._checkpoint)
            new, witnessed, lines = self.pin(findings.with_ids(self._store, ids)), self.witnessed(), self.lines
            with self._store.transaction():
                pins.save_work(self._store, witnessed, lines, self._checkpoint.id)
                pins.add(self._store, new, self.work)


def forget() -> None:
    _places.clear()


def by_path(found: Iterable[Finding]) -> dict[str, list[Finding]]:
    files = defaultdict(list)
    for finding in found:
        files[finding.location.path].append(finding)
    return files
