"""The diff pane."""

import asyncio
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.message import Message
from textual.strip import Strip

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Location
from cervello_tui.tui.canvas import Canvas, Part, line
from cervello_tui.tui.diff.colours import READERS, Colours
from cervello_tui.tui.diff.document import START, Document, Place
from cervello_tui.tui.diff.layout import FileLayout, Row
from cervello_tui.tui.diff.painter import Painter, file_counts, file_title
from cervello_tui.tui.drawn_line import DrawnLine
from cervello_tui.tui.palette import PLAIN, Palette

_NO_MARK: Part = (" ", PLAIN)
_MARGIN = 3
#: Long enough for the frame to reach the terminal first.
_AHEAD_SECONDS = 0.015
#: Each further thread that colours would slow the keys, and keep a heap as big as its biggest syntax tree.
_THREADS = ThreadPoolExecutor(READERS)


class Marker(NamedTuple):
    """A sign in the gutter, at the location's first line."""

    location: Location
    sign: str
    style: Style


def _no_markers(path: str) -> Sequence[Marker]:
    return ()


def _on_track(strip: Strip, palette: Palette) -> Strip:
    """With the scroll bar's track at its end."""
    return DrawnLine([*strip, Segment("│", palette.page + palette.faint)], strip.cell_length + 1)


def _painted_on_track(painter: Painter, layout: FileLayout, row: Row, marker: Part, cursor: bool) -> list[Strip]:
    return [_on_track(strip, painter.palette) for strip in painter.paint(layout, row, marker, cursor)]


class DiffView(Canvas):
    """Give it a change with `show`, signs with `mark`, and a place with `focus_on`. `tui.diff.keys` has its keys."""

    class Clicked(Message):
        """The user clicked a row; the cursor is now on it."""

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.checkpoint: Checkpoint | None = None
        self.document = Document(())
        self.cursor = self.top = START
        self.wrap = False
        self.shift = 0
        self.search: re.Pattern[str] | None = None
        #: Shown where there is no file.
        self.empty: Sequence[str] = ()
        #: Where the user will probably go next.
        self.upcoming: Location | None = None
        self._painting_ahead: asyncio.Task[None] | None = None
        self._markers_in: Callable[[str], Sequence[Marker]] = _no_markers
        self._signs = lru_cache(maxsize=48)(self._signs_of)
        self._cited: tuple[int, range] = (-1, range(0))
        self._caption: Sequence[Part] = ()
        self._cited_style = PLAIN
        self._colours = Colours(self._colour_later)
        self._painted = lru_cache(maxsize=320)(_painted_on_track)
        self._on_screen: list[Place] = []
        #: How many lines above the cursor the next paint must show: a range, or None to leave the scroll alone.
        self._wanted: tuple[float, float] | None = None

    # What is shown

    def show(self, checkpoint: Checkpoint | None) -> None:
        """Show a change, staying on the same line if it has that file."""
        if checkpoint and self.checkpoint and checkpoint.id == self.checkpoint.id:
            # The same change, captured again. The earlier capture's files may have been pruned from the store.
            self.checkpoint, self.document.files = checkpoint, checkpoint.files
            self.document.layout.cache_clear()
            return
        before, where = self.document, self.location
        self.checkpoint, self.document = checkpoint, Document(checkpoint.files if checkpoint else ())
        self.document.reshape(before.context, before.side_by_side)
        self.cursor = self.top = START
        self._cited = (-1, range(0))
        self.mark(_no_markers)
        if where and (found := self.document.rows_of(where)):
            self.jump(self.document.at(found[0], found[1].start))

    def mark(self, markers_in: Callable[[str], Sequence[Marker]]) -> None:
        """Replace the signs. A path's are asked for as it is drawn. Where two share a line, the first shows."""
        self._markers_in = markers_in
        self._signs.cache_clear()
        self.repaint()

    def focus_on(self, location: Location | None, caption: Sequence[Part] = (), *, move: bool = True) -> None:
        """Bracket the cited lines, put a caption under them, and go there."""
        found = self.document.rows_of(location) if location else None
        self._cited, self._caption = found or (-1, range(0)), caption
        self._cited_style = caption[0][1] if caption else self.palette.accent
        if found and move:
            self.shift = 0
            self._keeping_place(lambda: self.document.uncover(*found))
            self.jump(self.document.at(found[0], found[1].start if found[1] else None))
        self.repaint()

    @property
    def location(self) -> Location | None:
        """The new-side line at the cursor."""
        return self.document.location(self.cursor) if self.document.files else None

    @property
    def file(self) -> FileChange | None:
        return self.document.files[self.cursor.file] if self.document.files else None

    # Moving

    def go(self, place: Place) -> None:
        """Move the cursor, scrolling no more than it takes."""
        self.cursor, self._wanted = place, (0, 1)
        self.repaint()

    def jump(self, place: Place, above: float = 1 / 3) -> None:
        """Move the cursor, and scroll so that this share of the pane is above it."""
        self.cursor, self._wanted = place, (above, above)
        self.repaint()

    def scroll_rows(self, rows: int) -> None:
        """Scroll, and take the cursor along."""
        if self.document.files:
            self._settle()
            self.top = self.document.moved(self.top, rows)
            self.go(self.document.moved(self.cursor, rows))

    def reshape(self, context: int, side_by_side: bool) -> None:
        self._keeping_place(lambda: self.document.reshape(context, side_by_side))

    def open_gap(self) -> None:
        """Show more around the gap nearest to the cursor, in its file."""
        layout = self.document.layout(self.cursor.file)
        near = sorted(
            range(max(0, self.cursor.row - 200), min(len(layout), self.cursor.row + 200)),
            key=lambda row: abs(row - self.cursor.row),
        )
        if (gap := next((row for row in near if layout[row].hidden), None)) is not None:
            self._keeping_place(lambda: self.document.open_gap(Place(self.cursor.file, gap)))

    def _keeping_place(self, change: Callable[[], None]) -> None:
        if not self.document.files:
            return change()
        top, cursor = self.document.anchor(self.top), self.document.anchor(self.cursor)
        change()
        self.top, self.cursor = self.document.at(*top), self.document.at(*cursor)
        self._wanted = self._wanted or (0, 1)
        return self.repaint()

    def _settle(self) -> None:
        """Work out the scroll position that the last move asked for."""
        width, height = self.outer_size
        if self._wanted is None or height < 2:
            return
        painter, room = self._painter(width, height), height - 1
        margin = min(_MARGIN, room // 4)
        least, most = (round(share * room) for share in self._wanted)
        most = min(most, room - margin - len(self._lines(painter, self.cursor)))
        least = min(max(least, margin if self._wanted[1] else 0), most)
        rest = [self.cursor, *islice(self.document.walk(self.cursor), room)]
        if len(rest) < room and self._wanted[1]:
            # Near the end, fill the pane from above.
            below = sum(len(self._lines(painter, place)) for place in rest)
            least = max(least, room - below)
            most = max(most, least)
        top, above = self.cursor, 0
        for place in self.document.walk(self.cursor, -1):
            taller = above + (len(self._lines(painter, place)) if self.wrap else 1)
            if taller > most or (above >= least and top <= self.top):
                break
            top, above = place, taller
        self.top, self._wanted = top, None

    # Painting

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        if not self.document.files:
            texts = ["", "", *self.empty]
            return [line([(f"  {text}", palette.muted)], width, palette.page) for text in texts]
        self._settle()
        painter = self._painter(width, height)
        file = self.document.files[self.top.file]
        position = (f" {self.top.file + 1}/{len(self.document.files)} ", palette.muted)
        title = [("  ", PLAIN), *file_title(file, palette, width - 28)]
        at_header = self.cursor == self.top and not self.top.row
        lines = [
            line(title, width, palette.selected if at_header else palette.bar, [*file_counts(file, palette), position])
        ]
        self._on_screen = [Place(self.top.file, 0)]
        # The bar above already is the top file's header.
        for place in chain([self.top] if self.top.row else [], self.document.walk(self.top)):
            if len(lines) >= height:
                break
            strips = self._lines(painter, place)
            lines += strips
            self._on_screen += [place] * len(strips)
        lines = (lines + [_on_track(line((), width - 1, palette.page), palette)] * height)[:height]
        thumb = Segment("┃", palette.page + palette.accent)
        for y in self._thumb(height - 1):
            lines[y + 1] = DrawnLine([*list(lines[y + 1])[:-1], thumb], width)
        self._painting_ahead = asyncio.create_task(self._paint_ahead(painter, height))
        return lines

    def repaint(self) -> None:
        if self._painting_ahead:
            self._painting_ahead.cancel()
        super().repaint()

    async def _paint_ahead(self, painter: Painter, height: int) -> None:
        """Fill the cache with the upcoming place and the next half page, a row at a time so that no key waits."""
        document, last = self.document, self._on_screen[-1]
        await asyncio.sleep(_AHEAD_SECONDS)
        # A damaged store is reported when its rows are really needed.
        with suppress(CervelloError):
            places: Iterable[Place] = islice(document.walk(last), height // 2)
            if found := self.upcoming and document.rows_of(self.upcoming):
                start = document.moved(document.at(found[0], found[1].start), -height // 3 - 1)
                places = chain(islice(document.walk(start), height + 1), places)
            for place in places:
                for strip in self._lines(painter, place):
                    strip.render(self.app.console)
                await asyncio.sleep(0)

    def _painter(self, width: int, height: int) -> Painter:
        wrap_to = max(2, height - 4) if self.wrap else 1
        return Painter(self.palette, self._colours, max(1, width - 1), wrap_to, self.shift, self.search)

    def _lines(self, painter: Painter, place: Place) -> list[Strip]:
        layout, row = self.document.layout(place.file), self.document[place]
        index, cited = self._cited
        source = row.source if row.kind == "code" else None if layout.diff.kinds or row.kind != "note" else 0
        inside = index == place.file and source is not None and (source in cited or not cited)
        marker = self._signs(place.file).get(source) if source is not None else None
        marker = marker or (("┃", self._cited_style) if inside else _NO_MARK)
        strips = self._painted(painter, layout, row, marker, place == self.cursor)
        if inside and self._caption and self._ends_citation(row, cited):
            corner = ("┗━ ", self._cited_style)
            caption = line([corner, *self._caption], painter.width, self.palette.panel)
            return [*strips, _on_track(caption, self.palette)]
        return strips

    @staticmethod
    def _ends_citation(row: Row, cited: range) -> bool:
        return not cited or cited[-1] in (row.left, row.right)

    def _signs_of(self, index: int) -> dict[int, Part]:
        layout = self.document.layout(index)
        markers = reversed(self._markers_in(layout.file.path))
        return {layout.diff.row_of(marker.location.start_line): (marker.sign, marker.style) for marker in markers}

    def _thumb(self, height: int) -> range:
        """The rows of the scroll bar that stand for what is on the screen."""
        if not height:
            return range(0)
        first, last = (
            min(height - 1, int(height * self.document.fraction(place))) for place in (self.top, self._on_screen[-1])
        )
        return range(first, last + 1)

    def _colour_later(self, read: Callable[[], object], fill: Callable[[], None]) -> None:
        def done(_: object) -> None:
            self._painted.cache_clear()
            self.repaint()
            fill()

        self.workbench.background.run(lambda: asyncio.get_running_loop().run_in_executor(_THREADS, read), done, done)

    # The mouse

    def on_resize(self) -> None:
        self._wanted = self._wanted or (0, 1)
        self.repaint()

    def on_click(self, event: events.Click) -> None:
        if not self.document.files:
            return
        if event.x == self.size.width - 1 and event.y:
            self.jump(self.document.at_fraction((event.y - 1) / max(1, self.size.height - 2)))
        elif event.y < len(self._on_screen):
            self.cursor = self._on_screen[event.y]
            if self.document[self.cursor].hidden:
                self.open_gap()
            self.repaint()
        self.post_message(self.Clicked())

    def on_mouse_scroll_down(self) -> None:
        self.scroll_rows(3)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_rows(-3)
