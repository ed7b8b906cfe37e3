"""The pieces that the panes are drawn from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.color import Color, blend_rgb
from rich.style import Style
from textual.strip import Strip

from cervello_tui.domain.text import one_line
from cervello_tui.stats.intervals import Rate
from cervello_tui.tui.canvas import Part, line
from cervello_tui.tui.palette import BOLD, PLAIN, Palette
from cervello_tui.tui.text_pane import Paragraph, wrap

GAP: Part = ("  ", PLAIN)
PERCENTS = {0: "0", 1: "100%", 0.5: "50"}
_PROVIDER = re.compile(r"(?:anthropic:|ollama:|command:|claude-)+")


class Spot(NamedTuple):
    """A place in a pane that a click selects."""

    columns: range
    row: int
    select: Callable[[], object]


@dataclass
class Sheet:
    """A pane being drawn, from the top down."""

    width: int
    height: int
    palette: Palette
    paper: Style
    focused: bool
    #: With fewer colours, a faint tint comes out as a grey.
    true_colour: bool = True
    lines: list[Strip] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)

    @property
    def room(self) -> int:
        return max(0, self.height - len(self.lines))

    def heading(self, title: str, more: Iterable[Part] = (), right: Sequence[Part] = ()) -> None:
        named = (f"{'▌' if self.focused else ' '}{title}  ", BOLD + (self.palette.accent if self.focused else PLAIN))
        self.add([named, *more], self.palette.bar, right)

    def add(self, parts: Iterable[Part] = (), paper: Style | None = None, right: Sequence[Part] = ()) -> None:
        self.lines.append(line(parts, self.width, paper or self.paper, right))

    def clickable(self, select: Callable[[], object], columns: range | None = None) -> None:
        """Make the next line, or part of it, select something."""
        self.spots.append(Spot(columns or range(self.width), len(self.lines), select))

    def write(self, paragraphs: Iterable[Paragraph]) -> None:
        for parts in fitted(paragraphs, self.width - 2, self.room):
            self.add([(" ", PLAIN), *parts])

    def finished(self) -> list[Strip]:
        return self.lines[: self.height] + [Strip.blank(self.width, self.paper)] * self.room


def fitted(paragraphs: Iterable[Paragraph], width: int, height: int) -> list[list[Part]]:
    """Wrapped text, with an ellipsis where it is cut short."""
    lines = list(islice(wrap(paragraphs, width), height + 1))
    if len(lines) > height > 0:
        lines[height - 1] = [*lines[height - 1], ("…", PLAIN)]
    return lines[:height]


def padded(text: str, width: int) -> str:
    """Exactly this wide. A long name loses its provider first, then its middle: reviewers differ at either end."""
    text = one_line(text)
    if cell_len(text) > width:
        text = _PROVIDER.sub("…", text, count=1)
    if cell_len(text) > width > 3:
        tail = text[-(width // 3) :]
        text = f"{set_cell_size(text, max(0, width - cell_len(tail) - 1))}…{tail}"
    return set_cell_size(text, width)


def window(index: int, length: int, height: int) -> range:
    """The rows to show, so that this one is among them."""
    top = max(0, min(index - height // 2, length - height))
    return range(top, min(length, top + height))


def interval_bar(
    rate: Rate | None, width: int, ink: Style, palette: Palette, *, least: float = 0, rule: float | None = None
) -> list[Part]:
    """The interval as a thick line and the estimate as a dot, on an axis from `least` to 1."""

    def column(value: float) -> int:
        return max(0, min(width - 1, round((value - least) / (1 - least) * (width - 1))))

    cells = [("─" if rate else " ", palette.faint + tint(palette.faint, palette.page, 0.45, ink=True))] * width
    if rule is not None:
        cells[column(rule)] = ("┊", palette.faint)
    if rate:
        low, high = column(rate.low), column(rate.high)
        cells[low : high + 1] = [("━", ink)] * (high + 1 - low)
        cells[column(rate.value)] = ("●", ink + BOLD)
    return cells


def axis(width: int, ticks: dict[float, str]) -> str:
    """Labels at shares of the width. One that would touch an earlier one is left out."""
    cells = [" "] * width
    for share, label in ticks.items():
        start = max(0, min(width - len(label), round(share * (width - 1)) - len(label) // 2))
        if not "".join(cells[max(0, start - 1) : start + len(label) + 1]).strip():
            cells[start : start + len(label)] = label
    return "".join(cells)[:width]


def tint(colour: Style, paper: Style, strength: float, *, ink: bool = False) -> Style:
    """A background, or an ink, part of the way from the paper to a colour. Nothing where there are no colours."""
    if not colour.color or not paper.bgcolor:
        return PLAIN
    mixed = Color.from_triplet(blend_rgb(paper.bgcolor.get_truecolor(), colour.color.get_truecolor(), strength))
    return Style(color=mixed) if ink else Style(bgcolor=mixed)
