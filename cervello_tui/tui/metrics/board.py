"""Lays the panes out for the terminal's size, and turns clicks into selections."""

from collections.abc import Callable

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from cervello_tui.tui.canvas import Canvas
from cervello_tui.tui.metrics.chart import draw_trend
from cervello_tui.tui.metrics.drawing import Sheet
from cervello_tui.tui.metrics.heat_map import TALL_HEIGHT, draw_agreement
from cervello_tui.tui.metrics.scores import draw_parts, draw_reviewers, reviewers_height
from cervello_tui.tui.metrics.view import Pane, View

_DRAW: dict[Pane, Callable[[Sheet, View], None]] = {
    "reviewers": draw_reviewers,
    "parts": draw_parts,
    "trend": draw_trend,
    "agreement": draw_agreement,
}
#: All four panes are shown from this size on.
_ALL_WIDTH, _ALL_HEIGHT = 110, 32
_LEAST_PANE = 8


class Board(Canvas):
    DEFAULT_CSS = "Board { height: 1fr; }"

    class Clicked(Message):
        def __init__(self, twice: bool) -> None:
            super().__init__()
            self.twice = twice

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view = view
        self._sheets: list[tuple[Pane, Region, Sheet]] = []

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        rows: list[list[Strip]] = [[] for _ in range(height)]
        self._sheets = []
        true_colour = self.app.console.color_system == "truecolor"
        for pane, region in self._regions(width, height).items():
            paper = palette.panel if pane == "trend" else palette.page
            sheet = Sheet(region.width, region.height, palette, paper, self._view.focus == pane, true_colour)
            _DRAW[pane](sheet, self._view)
            self._sheets.append((pane, region, sheet))
            for row, strip in zip(rows[region.y :], sheet.finished(), strict=False):
                row.append(strip)
        return [Strip.join(row).simplify() for row in rows]

    def _regions(self, width: int, height: int) -> dict[Pane, Region]:
        view = self._view
        if not view.reviewers:
            return {"reviewers": Region(0, 0, width, height)}
        wanted = reviewers_height(view, width, self.palette) + 1
        if width < _ALL_WIDTH or height < _ALL_HEIGHT:
            top = min(wanted, max(height - _LEAST_PANE, height // 2))
            lower = view.lower or ("agreement" if view.labelers else "parts")
            return {"reviewers": Region(0, 0, width, top), lower: Region(0, top, width, height - top)}
        bottom = TALL_HEIGHT + min(3, (height - _ALL_HEIGHT) // 5) if view.labelers else 4
        top = min(wanted, height - bottom - _LEAST_PANE - 1)
        middle, left = height - top - bottom, max(68, width * 5 // 8)
        return {
            "reviewers": Region(0, 0, width, top),
            "parts": Region(0, top, left, middle),
            "trend": Region(left, top, width - left, middle),
            "agreement": Region(0, top + middle, width, bottom),
        }

    def on_click(self, event: events.Click) -> None:
        for pane, region, sheet in self._sheets:
            if region.contains(event.x, event.y):
                self._view.focus_on(pane)
                x, y = event.x - region.x, event.y - region.y
                spot = next((spot for spot in sheet.spots if spot.row == y and x in spot.columns), None)
                if spot:
                    spot.select()
                self.post_message(self.Clicked(twice=spot is not None and event.chain > 1))
