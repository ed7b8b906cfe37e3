"""A whole change as one run of rows. A place in it is a file and a row, so no file is laid out until it is seen."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from cervello_tui.domain.change import FileChange
from cervello_tui.domain.diff import CONTEXT
from cervello_tui.domain.finding import Location
from cervello_tui.tui.diff.layout import FileLayout, Row

_GAP_STEP = 20


class Place(NamedTuple):
    file: int
    row: int


START = Place(0, 0)


class Document:
    def __init__(self, files: Sequence[FileChange]) -> None:
        self.files = files
        self.index_of = {file.path: index for index, file in enumerate(files)}
        self.context = CONTEXT
        self.side_by_side = False
        self._opened: dict[int, list[range]] = defaultdict(list)
        self.layout = lru_cache(maxsize=48)(self._layout)
        # Roughly where each file starts, for the scroll bar.
        weights = (6 + (0 if file.excluded else (file.added or 0) + (file.removed or 0)) for file in files)
        self._offsets = list(accumulate(weights, initial=0))

    def _layout(self, index: int) -> FileLayout:
        file = self.files[index]
        # A new or deleted file has one side, and half the pane would be empty.
        two_sided = self.side_by_side and file.status not in ("added", "deleted")
        return FileLayout(file, self.context, self._opened.get(index, ()), two_sided)

    def __getitem__(self, place: Place) -> Row:
        return self.layout(place.file)[place.row]

    @property
    def end(self) -> Place:
        return Place(len(self.files) - 1, len(self.layout(len(self.files) - 1)) - 2)

    def walk(self, place: Place, direction: int = 1) -> Iterator[Place]:
        """The places after this one, or before it."""
        index, row = place.file, place.row + direction
        while 0 <= index < len(self.files):
            size = len(self.layout(index)) - (index == len(self.files) - 1)
            if index != place.file:
                row = 0 if direction > 0 else size - 1
            yield from (Place(index, number) for number in range(row, size if direction > 0 else -1, direction))
            index += direction

    def moved(self, place: Place, rows: int) -> Place:
        return [place, *islice(self.walk(place, 1 if rows > 0 else -1), abs(rows))][-1]

    def anchor(self, place: Place) -> tuple[int, int | None]:
        """A place in terms that outlast a new layout: its file and diff row."""
        row = self[place]
        return place.file, row.hidden.start if row.hidden else row.source

    def at(self, index: int, source: int | None) -> Place:
        return Place(index, 0 if source is None else self.layout(index).find(source))

    def open(self, index: int, rows: range) -> None:
        """Show rows that a gap hides."""
        self._opened[index].append(rows)
        self.layout.cache_clear()

    def open_gap(self, place: Place) -> None:
        """Show some more at each end of the gap that meets code."""
        hidden = self[place].hidden
        if hidden.start:
            self.open(place.file, hidden[:_GAP_STEP])
        if hidden.stop < len(self.layout(place.file).diff.kinds) or not hidden.start:
            self.open(place.file, hidden[-_GAP_STEP:])

    def reshape(self, context: int, side_by_side: bool) -> None:
        if context < self.context:
            self._opened.clear()
        self.context, self.side_by_side = context, side_by_side
        self.layout.cache_clear()

    def rows_of(self, location: Location) -> tuple[int, range] | None:
        """The file and diff rows that a location cites."""
        if (index := self.index_of.get(location.path)) is None:
            return None
        diff = self.layout(index).diff
        return index, range(diff.row_of(location.start_line), diff.row_of(location.end_line) + bool(diff.kinds))

    def uncover(self, index: int, rows: range) -> None:
        """Make sure that no gap hides these rows."""
        layout = self.layout(index)
        if rows and any(layout[number].hidden for number in range(layout.find(rows[0]), layout.find(rows[-1]) + 1)):
            self.open(index, layout.diff.widen(rows, CONTEXT))

    def location(self, place: Place) -> Location:
        """The new-side line at a place, or the nearest one."""
        layout = self.layout(place.file)
        source = self.anchor(place)[1]
        if source is None and layout.diff.edits:
            source = layout.diff.edits[0].start if place.row == 0 else layout.diff.edits[-1][-1]
        line = 1 if source is None else layout.diff.nearest_new_line(source)
        return Location(layout.file.path, line, line)

    def next_edit(self, place: Place, direction: int) -> Place | None:
        """The start of the next run of changed lines, or of the previous one."""
        for index in range(place.file, len(self.files) if direction > 0 else -1, direction):
            layout = self.layout(index)
            edits = layout.diff.edits

            def row_of(edit: range, layout: FileLayout = layout) -> int:
                return layout.find(edit.start)

            if index != place.file:
                number = 0 if direction > 0 else len(edits) - 1
            elif direction > 0:
                number = bisect_right(edits, place.row, key=row_of)
            else:
                number = bisect_left(edits, place.row, key=row_of) - 1
            if 0 <= number < len(edits):
                return Place(index, row_of(edits[number]))
        return None

    def search(self, pattern: re.Pattern[str], place: Place, direction: int) -> Place | None:
        """The next shown row, or file name, that matches. It wraps around."""
        for turn in range(len(self.files) + 1):
            index = (place.file + turn * direction) % len(self.files)
            file = self.files[index]
            if not pattern.search(file.path) and not pattern.search(file.body().decode(errors="replace")):
                continue
            layout = self.layout(index)
            numbers = (layout.find(row) for row, text in enumerate(layout.diff.lines) if pattern.search(text))
            hits = {number for number in numbers if not layout[number].hidden} | (
                {0} if pattern.search(file.path) else set()
            )
            if ahead := [number for number in hits if turn or (number - place.row) * direction > 0]:
                return Place(index, min(ahead) if direction > 0 else max(ahead))
        return None

    def fraction(self, place: Place) -> float:
        """Roughly how far through the change a place is."""
        start, stop = self._offsets[place.file : place.file + 2]
        within = place.row / (len(self.layout(place.file)) - 2)
        return (start + within * (stop - start)) / self._offsets[-1]

    def at_fraction(self, fraction: float) -> Place:
        offset = fraction * self._offsets[-1]
        index = min(bisect_right(self._offsets, offset), len(self.files)) - 1
        start, stop = self._offsets[index : index + 2]
        return Place(index, int(min(1, (offset - start) / (stop - start)) * (len(self.layout(index)) - 2)))
