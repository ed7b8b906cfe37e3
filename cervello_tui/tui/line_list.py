"""A list of any length that draws only the rows in view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from textual import events
from textual.message import Message
from textual.strip import Strip

from cervello_tui.tui.canvas import Canvas, Part, line
from cervello_tui.tui.palette import PLAIN

Item = TypeVar("Item")
#: What stands at a row's left, and what stands against its right edge.
RowParts = tuple[Sequence[Part], Sequence[Part]]


class LineList(Canvas, Generic[Item]):
    """It takes no keys: its owner calls `select`. A click selects a row and posts `Clicked`."""

    @dataclass
    class Clicked(Message):
        source: "LineList[object]"
        index: int

    def __init__(self, row: Callable[[Item, int], RowParts], *, empty: str = "", id: str | None = None) -> None:
        """`row` is given an item and the width."""
        super().__init__(id=id)
        self.items: Sequence[Item] = ()
        self.index: int | None = None
        #: A bar above the rows.
        self.heading: RowParts | None = None
        self.empty = empty
        self._row = row
        self._top = 0
        self._follow = True

    @property
    def selected(self) -> Item | None:
        return None if self.index is None else self.items[self.index]

    def show(self, items: Sequence[Item], index: int | None = None) -> None:
        """Replace the items. The selected row keeps its place on the screen."""
        if index is not None and self.index is not None and self._top:
            self._top += index - self.index
        self._follow = self._follow or index != self.index
        self.items, self.index = items, index if items else None
        self.repaint()

    def select(self, index: int) -> None:
        """Select the nearest row that exists, and bring it into view."""
        self.index = max(0, min(index, len(self.items) - 1)) if self.items else None
        self._follow = True
        self.repaint()

    def step(self, rows: int) -> None:
        self.select(0 if self.index is None else self.index + rows)

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        lines = [line(self.heading[0], width, palette.bar, self.heading[1])] if self.heading else []
        height -= len(lines)
        if self._follow and self.index is not None:
            margin = min(2, (height - 1) // 2)
            self._top = max(min(self._top, self.index - margin), self.index + margin + 1 - height)
        self._follow = False
        self._top = max(0, min(self._top, len(self.items) - height))
        for index in range(self._top, min(len(self.items), self._top + height)):
            left, right = self._row(self.items[index], width - 1)
            chosen = index == self.index
            edge = ("▌", palette.accent) if chosen else (" ", PLAIN)
            lines.append(line([edge, *left], width, palette.selected if chosen else self.paper, right))
        return lines if self.items else [*lines, line([(f" {self.empty}", palette.muted)], width, self.paper)]

    def on_resize(self) -> None:
        self._follow = True
        self.repaint()

    def on_click(self, event: events.Click) -> None:
        row = event.y - bool(self.heading)
        if row >= 0 and self._top + row < len(self.items):
            self.index = self._top + row
            self.repaint()
            self.post_message(self.Clicked(self, self.index))  # type: ignore[arg-type]

    def on_mouse_scroll_down(self) -> None:
        self._top += 3
        self.repaint()

    def on_mouse_scroll_up(self) -> None:
        self._top -= 3
        self.repaint()
