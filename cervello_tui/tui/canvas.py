"""The base of every widget that draws its own lines, and the pieces that lines are made of.

Text given here is never read as markup, and its control characters are made visible.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, cast

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from cervello_tui.domain.text import printable
from cervello_tui.tui.palette import Palette

if TYPE_CHECKING:
    from cervello_tui.tui.app import Workbench

#: A run of text in one style.
Part = tuple[str, Style]


def width_of(parts: Iterable[Part]) -> int:
    return sum(cell_len(text) for text, _ in parts)


def line(parts: Iterable[Part], width: int, paper: Style, right: Sequence[Part] = ()) -> Strip:
    """One line of exactly this width. `right` is set against the edge; the rest gives way, with an ellipsis."""

    def strip(parts: Iterable[Part]) -> Strip:
        flat = ((printable(text[: 2 * width]).replace("\n", " ").replace("\t", " "), style) for text, style in parts)
        return Strip([Segment(text, paper + style) for text, style in flat if text])

    left, tail = strip(parts), strip(right)
    room = max(0, width - tail.cell_length)
    if left.cell_length > room > 0:
        left = left.crop(0, room - 1) + Strip([Segment("…", paper)])
    return (left.adjust_cell_length(room, paper) + tail).adjust_cell_length(width, paper)


def tail_of(text: str, width: int) -> str:
    """Shorten from the left, as suits a path."""
    return text if len(text) <= width else "…" + text[len(text) - width + 1 :]


class Canvas(Widget):
    """Implement `draw`, and call `repaint` when its result would change. It takes no CSS border or padding."""

    ALLOW_SELECT = False
    _drawn: list[Strip] | None = None
    _drawn_for: object = None

    @property
    def workbench(self) -> "Workbench":
        return cast("Workbench", self.app)

    @property
    def palette(self) -> Palette:
        return self.workbench.palette

    @property
    def paper(self) -> Style:
        """The style of lines that `draw` leaves out."""
        return self.palette.page

    def draw(self, width: int, height: int) -> list[Strip]:
        """At most `height` lines, each `width` cells wide."""
        raise NotImplementedError

    def repaint(self) -> None:
        self._drawn = None
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual's own pass restyles every line for borders and padding, which would double the time to paint.
        width, height = self.outer_size
        if self._drawn is None or self._drawn_for != (width, height, self.palette):
            drawn = self.draw(width, height)[:height] if width and height else []
            self._drawn = drawn + [Strip.blank(width, self.paper)] * (height - len(drawn))
            self._drawn_for = (width, height, self.palette)
        lines = self._drawn[crop.y : crop.bottom]
        return lines if crop.column_span == (0, width) else [strip.crop(crop.x, crop.right) for strip in lines]
