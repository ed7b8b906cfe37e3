"""A finished line of the screen, made cheap to send and to drop."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from rich.console import COLOR_SYSTEMS, Console
from rich.style import Style
from textual.strip import Strip


class DrawnLine(Strip):
    _sent: str | None = None

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        """Textual's would cache the line in itself. Such cycles pile up until a full collection."""
        cuts = list(cuts)
        return [self] if cuts == [self.cell_length] else super().divide(cuts)

    def render(self, console: Console) -> str:
        """Textual's sets every colour again for each word, which nearly doubles what a terminal must read."""
        if self._sent is None:
            colours, before = console.color_system or "truecolor", None
            pieces: list[str] = []
            for text, style, _ in self:
                pieces += (_switch(before, style, colours), text)
                before = style
            self._sent = "".join(pieces) + _switch(before, None, colours)
        return self._sent


@lru_cache(maxsize=2048)
def _switch(before: Style | None, after: Style | None, colours: str) -> str:
    """The escape sequence that turns one style into another."""
    before, after = before or Style(), after or Style()
    if before == after:
        return ""
    if after.color and before + Style(color=after.color) == after:
        return f"\x1b[{Strip.render_ansi(Style(color=after.color), COLOR_SYSTEMS[colours])}m"
    codes = Strip.render_ansi(after, COLOR_SYSTEMS[colours])
    return f"\x1b[0;{codes}m" if codes else "\x1b[0m"
