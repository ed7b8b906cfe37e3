"""The base of every widget that draws its own lines, and the pieces that lines are made of.

Text given here is never read as markup, and its control characters are made visible.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from cervello_tui.domain.errors import explained
from cervello_tui.domain.text import printable
from cervello_tui.tui.drawn_line import DrawnLine
from cervello_tui.tui.palette import Palette

if TYPE_CHECKING:
    from cervello_tui.tui.app import Workbench

#: A run of text in one style.
Part = tuple[str, Style]
_SPACES = str.maketrans("\n\t", "  ")


def width_of(parts: Iterable[Part]) -> int:
    return sum(cell_len(text) for text, _ in parts)


def line(parts: Iterable[Part], width: int, paper: Style, right: Sequence[Part] = ()) -> Strip:
    """One line of exactly this width. `right` is set against the edge; the rest gives way, with an ellipsis."""
    return _line(tuple(parts), width, paper, tuple(right))


@lru_cache(maxsize=384)
def _line(parts: tuple[Part, ...], width: int, paper: Style, right: tuple[Part, ...]) -> Strip:
    """Most lines are the same from one key to the next, and a strip keeps its rendered form."""

    def segments(parts: Iterable[Part]) -> tuple[list[Segment], int]:
        made = [
            Segment(printable(text[: 2 * width].translate(_SPACES)), paper + style) for text, style in parts if text
        ]
        return made, Segment.get_line_length(made)

    (left, used), (tail, kept) = segments(parts), segments(right)
    if kept >= width:
        return DrawnLine(Segment.adjust_line_length(tail, width, paper), width)
    room = width - kept
    if used > room:
        left = [*Segment.adjust_line_length(left, room - 1, paper), Segment("…", paper)]
    elif used < room:
        left.append(Segment(" " * (room - used), paper))
    return DrawnLine([*left, *tail], width)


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
            try:
                drawn = self.draw(width, height)[:height] if width and height else []
            except Exception as error:
                # Drawing can read the store. Raising here would end the workbench.
                drawn = []
                self.call_later(self.workbench.complain, explained(error))
            self._drawn = drawn + [Strip.blank(width, self.paper)] * (height - len(drawn))
            self._drawn_for = (width, height, self.palette)
        lines = self._drawn[crop.y : crop.bottom]
        return lines if crop.column_span == (0, width) else [strip.crop(crop.x, crop.right) for strip in lines]
