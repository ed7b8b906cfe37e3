"""Syntax colours for the rows in view. The code around them is read too, so a multi-line string is coloured right."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

from rich.style import Style

from cervello_tui.domain.change import FileChange
from cervello_tui.domain.diff import Side
from cervello_tui.syntax.highlight import Highlighter, Span, highlighter
from cervello_tui.syntax.sections import SECTION_LINES, section_around
from cervello_tui.tui.diff.layout import FileLayout
from cervello_tui.tui.palette import Palette

#: Lines that are coloured together. They never straddle two sections.
_CHUNK = SECTION_LINES // 16
#: Slow files that are read at once. Others ask again at the next repaint, so none is read once it is out of view.
READERS = 2


class _BusyError(Exception):
    """Keeps a chunk that cannot be had yet out of the cache."""


class Colours:
    def __init__(self, later: Callable[[Callable[[], object], Callable[[], None]], object]) -> None:
        """`later` runs its first argument off the interface's thread and then its second on it, and repaints."""
        self._later = later
        #: What to do once each slow file is read. One repaint then serves all its chunks.
        self._waiting: dict[Highlighter, list[Callable[[], None]]] = {}
        # Chunks are small, and must cover any screen, or each repaint would ask for one that it had pushed out.
        self._chunk = lru_cache(maxsize=192)(self._new_chunk)
        # Both sides of the file in view, and of the next finding's.
        self._highlighter = lru_cache(maxsize=4)(_new_highlighter)

    def of(self, layout: FileLayout, row: int, palette: Palette) -> list[tuple[int, int, Style]]:
        """Spans of a row's text; a later one paints over an earlier one. There are none until its file is read."""
        diff, styles = layout.diff, _styles(palette)
        old = diff.kinds[row] == "-"
        line = (diff.old_numbers if old else diff.new_numbers)[row] - 1
        try:
            chunk = self._chunk(layout.file, "old" if old else "new", line - line % _CHUNK)
        except _BusyError:
            return []
        return [(start, stop, styles[token]) for start, stop, token in chunk.get(line, ())]

    def _new_chunk(self, file: FileChange, side: Side, first: int) -> dict[int, list[Span]]:
        section = section_around(file.diff.side(side), first)
        reader, offset = self._highlighter(file, side, section), section.start
        chunk: dict[int, list[Span]] = {}

        def fill() -> None:
            found = reader.spans(range(first - offset, first - offset + _CHUNK))
            chunk.update({line + offset: spans for line, spans in found.items()})

        if reader.is_quick:
            fill()
        elif reader in self._waiting:
            self._waiting[reader].append(fill)
        elif len(self._waiting) >= READERS:
            raise _BusyError
        else:
            self._waiting[reader] = [fill]
            self._later(partial(reader.spans, range(1)), partial(self._fill_waiting, reader))
        return chunk

    def _fill_waiting(self, reader: Highlighter) -> None:
        for fill in self._waiting.pop(reader):
            fill()


def _new_highlighter(file: FileChange, side: Side, section: range) -> Highlighter:
    return highlighter(file.path, file.diff.side(side)[section.start : section.stop])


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
