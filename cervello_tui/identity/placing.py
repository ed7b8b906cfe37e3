"""Pins findings to one checkpoint's code, and finds there the code of findings that were pinned to another."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from cervello_tui.checkpoint.tree import BaseGoneError, Tree
from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Finding, Location
from cervello_tui.git.repository import TreeEntry
from cervello_tui.identity.anchor import Anchor, Anchors

#: Files held in memory at once, and new files to try when one has vanished.
_BATCH, _NEW_FILES = 200, 200
#: Starts the version of a file that its checkpoint did not change.
_UNCHANGED = "blob "


class Pin(NamedTuple):
    """Where a finding was raised, in a form that outlives the checkpoint."""

    finding: str
    alarm: str
    reviewer: str
    checkpoint: str
    base: str
    location: Location
    #: The file's path in the base.
    origin: str
    #: Names the file's content. While it is the same, so are the line numbers.
    version: str
    on_changed_lines: bool
    anchor: Anchor

    @property
    def in_changed_file(self) -> bool:
        return not self.version.startswith(_UNCHANGED)


class Place(NamedTuple):
    location: Location
    on_changed_lines: bool


class Placer:
    def __init__(self, tree: Tree, stored: Callable[[str], Checkpoint | None]) -> None:
        self._tree = tree
        self._checkpoint = tree.checkpoint
        self._stored = cache(stored)

    def files(self, paths: Iterable[str]) -> Iterator[tuple[str, Anchors]]:
        """Each file, empty if it is excluded or gone."""
        paths = list(paths)
        for start in range(0, len(paths), _BATCH):
            batch = paths[start : start + _BATCH]
            contents = self._tree.read(path for path in batch if self._version(path))
            yield from ((path, Anchors(contents.get(path, b""), path)) for path in batch)

    def pin(self, finding: Finding, anchors: Anchors) -> Pin:
        location = finding.location
        file = self._checkpoint.by_path.get(location.path)
        return Pin(
            finding=finding.id,
            alarm=finding.alarm,
            reviewer=finding.reviewer,
            checkpoint=finding.checkpoint,
            base=self._checkpoint.base or "",
            location=location,
            origin=(file and file.old_path) or location.path,
            version=self._version(location.path),
            on_changed_lines=self._touches(location),
            anchor=anchors.make(*location.lines),
        )

    def place(self, pins: Iterable[Pin], *, outside: bool = True, also: Collection[str] = ()) -> dict[str, Place]:
        """By finding, where each pin's code now stands. One whose code has changed is left out.

        Without `outside`, a pin in a changed file is not looked for outside the change.
        A file that has vanished is looked for among the new files of the change and of `also`.
        """
        places: dict[str, Place] = {}
        edited: dict[str, list[Pin]] = defaultdict(list)
        lost = []
        for pin in pins:
            path = self._path_now(pin, outside)
            if path and self._is_untouched(pin, path):
                places[pin.finding] = Place(Location(path, *pin.location.lines), pin.on_changed_lines)
            elif path and not self._is_deleted(path):
                edited[path].append(pin)
            else:
                lost.append(pin)
        for path, anchors in self.files(edited):
            for pin in edited[path]:
                if found := anchors.find(pin.anchor):
                    places[pin.finding] = self._at(Location(path, found.start_line, found.end_line))
        return places | self._follow(lost, also)

    def _follow(self, lost: Sequence[Pin], also: Collection[str]) -> dict[str, Place]:
        """Renames that git does not report: of a file that the change itself adds, or between the two bases."""
        in_base = self._existing(self._checkpoint.base, {pin.location.path for pin in lost})
        by_checkpoint: dict[str, list[Pin]] = defaultdict(list)
        for pin in lost:
            if pin.location.path not in in_base or self._is_deleted(pin.location.path):
                by_checkpoint[pin.checkpoint].append(pin)
        paths = dict.fromkeys([*also, *(file.path for file in self._checkpoint.included)])
        suspects: dict[str, list[Pin]] = defaultdict(list)
        for id, pins in by_checkpoint.items():
            if earlier := self._stored(id):
                new = [path for path in paths if path not in earlier.by_path]
                there = self._existing(earlier.base, new)
                for path in [path for path in new if path not in there][:_NEW_FILES]:
                    suspects[path] += pins
        hits: dict[str, list[Location]] = defaultdict(list)
        for path, anchors in self.files(suspects):
            for pin in suspects[path]:
                found = anchors.find(pin.anchor) if pin.anchor.symbol in anchors.layout.extents else None
                # Outside any symbol, a line such as an import is too common to go by one neighbour.
                if found and found.sides >= (1 if pin.anchor.symbol else 2):
                    hits[pin.finding].append(Location(path, found.start_line, found.end_line))
        return {id: self._at(found[0]) for id, found in hits.items() if len(found) == 1}

    def _existing(self, commit: str | None, paths: Collection[str]) -> set[str]:
        return self._tree.repo.existing(commit, paths) if commit else set()

    def _path_now(self, pin: Pin, outside: bool) -> str | None:
        path, by_path = pin.location.path, self._checkpoint.by_path
        if path in by_path:
            return path
        if renamed := self._renamed.get(path) or self._renamed.get(pin.origin):
            return renamed
        # The pin's checkpoint renamed the file, and this one does not.
        if pin.origin in by_path:
            return pin.origin
        if pin.in_changed_file and not outside:
            return None
        return path if self._is_untouched(pin, path) or path in self._unchanged else None

    def _is_untouched(self, pin: Pin, path: str) -> bool:
        # Asking git for the files outside the change is the slow part, and the same base makes it needless.
        is_outside = path not in self._checkpoint.by_path and not pin.in_changed_file
        return (is_outside and pin.base == self._checkpoint.base) or pin.version == self._version(path)

    def _is_deleted(self, path: str) -> bool:
        return (file := self._checkpoint.by_path.get(path)) is not None and file.status == "deleted"

    def _version(self, path: str) -> str:
        if file := self._checkpoint.by_path.get(path):
            return file.digest or f"{file.excluded} +{file.added} -{file.removed} {file.adds_secret}"
        return _UNCHANGED + entry.blob if (entry := self._unchanged.get(path)) else ""

    def _at(self, location: Location) -> Place:
        return Place(location, self._touches(location))

    def _touches(self, location: Location) -> bool:
        if (file := self._checkpoint.by_path.get(location.path)) is None:
            return False
        lines = range(location.start_line, location.end_line + 1)
        return bool(file.excluded) or not file.diff.changed_lines.isdisjoint(lines)

    @cached_property
    def _renamed(self) -> dict[str, str]:
        return {file.old_path: file.path for file in self._checkpoint.files if file.old_path}

    @cached_property
    def _unchanged(self) -> dict[str, TreeEntry]:
        try:
            return self._tree.unchanged
        except BaseGoneError:
            return {}
