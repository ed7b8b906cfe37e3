"""Wrapped, scrollable text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rich.cells import cell_len, chop_cells
from rich.style import Style
from textual.strip import Strip

from cervello_tui.tui.canvas import Canvas, Part, line
from cervello_tui.tui.line_list import RowParts
from cervello_tui.tui.palette import PLAIN

#: Wrapped as one, at spaces and at its own newlines.
Paragraph = Sequence[Part]
_TOKEN = re.compile(r"\n| +|[^ \n]+")


def wrap(paragraphs: Iterable[Paragraph], width: int) -> Iterator[list[Part]]:
    """The lines, made as they are asked for, so that a long text costs only what is read."""
    width = max(width, 2)
    for paragraph in paragraphs:
        parts: list[Part] = []
        used = 0
        for text, style in paragraph:
            for match in _TOKEN.finditer(text.replace("\r\n", "\n").expandtabs(4)):
                token, size = match[0], cell_len(match[0])
                for piece in chop_cells(token, width) if size > width else [token]:
                    if piece == "\n" or used + min(size, cell_len(piece)) > width:
                        yield parts
                        parts, used = [], 0
                        if piece.isspace():
                            continue
                    if parts and parts[-1][1] is style:
                        parts[-1] = (parts[-1][0] + piece, style)
                    else:
                        parts.append((piece, style))
                    used += cell_len(piece)
        yield parts


class TextPane(Canvas):
    def __init__(self, paragraphs: Sequence[Paragraph] = (), *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.paragraphs = paragraphs
        self.heading: RowParts | None = None
        self._top = 0

    @property
    def paper(self) -> Style:
        return self.palette.panel

    def show(self, paragraphs: Sequence[Paragraph], *, keep_place: bool = False) -> None:
        self.paragraphs = paragraphs
        self._top = self._top if keep_place else 0
        self.repaint()

    def scroll_lines(self, lines: int) -> None:
        self._top = max(0, self._top + lines)
        self.repaint()

    def scroll_pages(self, pages: float) -> None:
        self.scroll_lines(round(pages * max(2, self.size.height - 2)))

    def draw(self, width: int, height: int) -> list[Strip]:
        lines = [line(self.heading[0], width, self.palette.bar, self.heading[1])] if self.heading else []
        height = max(0, height - len(lines))
        wrapped = list(islice(wrap(self.paragraphs, width - 3), self._top + height + 1))
        self._top = max(0, min(self._top, len(wrapped) - height))
        for number, parts in enumerate(wrapped[self._top : self._top + height]):
            more = "↓" if number == height - 1 and len(wrapped) > self._top + height else ""
            more = "↑" if number == 0 and self._top else more
            lines.append(line([(" ", PLAIN), *parts], width, self.paper, [(more, self.palette.accent)]))
        return lines

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(3)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-3)
