"""Syntax colours for the rows in view. Whole files are read, so colours are right inside multi-line strings."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from rich.style import Style

from cervello_tui.domain.change import FileChange
from cervello_tui.domain.diff import Side
from cervello_tui.tui.diff.layout import FileLayout
from cervello_tui.tui.palette import Palette

if TYPE_CHECKING:
    from cervello_tui.syntax.highlight import Highlighter


class Colours:
    def __init__(self, later: Callable[[Callable[[], None]], object]) -> None:
        """`later` runs slow work off the interface's thread, and repaints when it is done."""
        self._later = later
        self._highlighter = lru_cache(maxsize=24)(self._new_highlighter)

    def of(self, layout: FileLayout, row: int, palette: Palette) -> list[tuple[int, int, Style]]:
        """Spans of a row's text; a later one paints over an earlier one. There are none until its file is read."""
        diff, styles = layout.diff, _styles(palette)
        old = diff.kinds[row] == "-"
        line = (diff.old_numbers if old else diff.new_numbers)[row] - 1
        spans = self._highlighter(layout.file, "old" if old else "new").spans(line)
        return [(start, stop, styles[token]) for start, stop, token in spans]

    def _new_highlighter(self, file: FileChange, side: Side) -> "Highlighter":
        from cervello_tui.syntax.highlight import highlighter

        made = highlighter(file.path, file.diff.old_lines if side == "old" else file.diff.new_lines)
        if made.is_quick:
            made.read()
        else:
            self._later(made.read)
        return made


@cache
def _styles(palette: Palette) -> dict[str, Style]:
    return {
        "plain": Style(),
        "keyword": palette.purple,
        # Green would read as an added line.
        "string": palette.cyan,
        "comment": palette.muted + Style(italic=True),
        "constant": palette.orange,
        "function": palette.blue,
        "type": palette.yellow,
        "operator": palette.muted,
    }
