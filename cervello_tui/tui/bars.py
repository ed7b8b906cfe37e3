"""The bar of tabs at the top, and the status, message and hints at the bottom."""

from collections.abc import Sequence
from itertools import islice

from textual import events
from textual.strip import Strip

from cervello_tui.tui.actions import TABS
from cervello_tui.tui.canvas import Canvas, Part, line, width_of
from cervello_tui.tui.palette import BOLD, PLAIN
from cervello_tui.tui.text_pane import Paragraph, wrap

_NAME = " cervello "


class Header(Canvas):
    DEFAULT_CSS = "Header { height: 1; }"
    #: The change's title, and its counts. The title gives way, since a number that is cut reads as another.
    subject: tuple[str, Sequence[Part]] = ("", ())

    def draw(self, width: int, height: int) -> list[Strip]:
        palette = self.palette
        parts: list[Part] = [(_NAME, palette.accent + BOLD)]
        for number, (id, (name, _, _)) in enumerate(TABS.items(), 1):
            parts.append(
                (f" {number} {name} ", palette.selected + BOLD if id == self.workbench.tab_id else palette.muted)
            )
        title, counts = [(f"{self.subject[0]} ", PLAIN)], [(" ", PLAIN), *self.subject[1]]
        room = max(0, width - width_of(parts) - 2)
        counts = counts if width_of(counts) < room else []
        subject = line(title, min(room, width_of([*title, *counts])), palette.panel, counts)
        return [line(parts, width - subject.cell_length, palette.panel) + subject]

    async def on_click(self, event: events.Click) -> None:
        edge = len(_NAME)
        for id, (name, _, _) in TABS.items():
            if edge <= event.x < (edge := edge + len(name) + 4):
                await self.workbench.show_tab(id)


class Footer(Canvas):
    """Its height never changes, so a message moves nothing else on the screen."""

    DEFAULT_CSS = "Footer { height: 3; } .-tall Footer { height: 4; }"
    SCOPED_CSS = False
    message: Sequence[Paragraph] = ()

    def draw(self, width: int, height: int) -> list[Strip]:
        """The status, then the message, with the hints under it where it leaves room."""
        palette, room = self.palette, height - 1
        said = list(islice(wrap(self.message, width - 2), room + 1))
        rows = [[(" ", PLAIN), *parts] for parts in said[:room]]
        if len(rows) < room:
            rows += [*[[]] * (room - 1 - len(rows)), self._hints(width)]
        more = [(f"… {self.workbench.key_of('read_message')} ", palette.accent)] if len(said) > room else []
        status = line(_fitted(self.workbench.tab.status(), (" │ ", palette.faint), width), width, palette.bar)
        return [status, *(line(row, width, palette.panel, more if row is rows[-1] else ()) for row in rows)]

    def _hints(self, width: int) -> list[Part]:
        hints: list[list[Part]] = [
            [(action.keys.split()[0], self.palette.accent + BOLD), (f" {action.hint}", self.palette.muted)]
            for action in self.workbench.actions
            if action.hint and action.keys
        ]
        # Help and quit come last in the list, and are the last to give way.
        gap, always = ("  ", PLAIN), [part for hint in hints[-2:] for part in (("  ", PLAIN), *hint)]
        return [*_fitted(hints[:-2], gap, width - width_of(always)), *always]


def _fitted(items: Sequence[Sequence[Part]], separator: Part, width: int) -> list[Part]:
    """As many of the items as fit, in order."""
    parts: list[Part] = [(" ", PLAIN)]
    for item in items:
        longer = [*parts, separator, *item] if len(parts) > 1 else [*parts, *item]
        if width_of(longer) <= width or len(parts) == 1:
            parts = longer
    return parts
