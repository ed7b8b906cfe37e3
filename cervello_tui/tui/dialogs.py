"""Three dialogs serve every need: ask for a line, choose from a list, read a text. Open them through the workbench."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input

from cervello_tui.domain.text import one_line
from cervello_tui.tui.line_list import LineList, RowParts
from cervello_tui.tui.text_pane import Paragraph, TextPane

Result = TypeVar("Result")


class Dialog(ModalScreen[None], Generic[Result]):
    """The workbench offers it each key first, so that keys typed ahead of the paint still land in order."""

    DEFAULT_CSS = """
    Dialog { align: center middle; background: transparent; }
    Dialog > Vertical { width: 100; max-width: 100%; height: 85%; border: round $primary; background: $background;
        border-title-style: bold; border-title-color: $foreground; border-subtitle-color: $foreground 70%; }
    Dialog Input, Dialog Input:focus { background: $surface; padding: 0 1; }
    Dialog LineList, Dialog TextPane { height: 1fr; }
    """
    SCOPED_CSS = False

    def __init__(self, title: str, hint: str, then: Callable[[Result], object] | None, *children: Widget) -> None:
        super().__init__()
        self.then = then
        self.box = Vertical(*children)
        self.box.border_title = Content(one_line(title))
        self.box.border_subtitle = Content(hint)

    def compose(self) -> ComposeResult:
        yield self.box

    async def press(self, key: str) -> bool:
        """Act on a key; return whether it was ours."""
        raise NotImplementedError

    async def finish(self, result: Result) -> None:
        await self.close()
        if self.then:
            await self.app.attempt(self.then, result)  # type: ignore[attr-defined]

    async def close(self) -> None:
        await self.app.pop_screen()


class Ask(Dialog[str]):
    DEFAULT_CSS = "Ask { align: center bottom; } Ask > Vertical { width: 100%; height: 3; }"
    SCOPED_CSS = False

    def __init__(self, title: str, then: Callable[[str], object], value: str) -> None:
        self.input = Input(one_line(value), compact=True, select_on_focus=False)
        super().__init__(title, "enter done · esc cancel", then, self.input)

    async def press(self, key: str) -> bool:
        if key == "enter":
            await self.finish(self.input.value)
        return key == "enter"


class Choose(Dialog[Result]):
    """Typing narrows the list to the rows that hold every word."""

    def __init__(
        self,
        title: str,
        items: Sequence[Result],
        row: Callable[[Result, int], RowParts],
        then: Callable[[Result], object],
    ) -> None:
        self.input = Input(placeholder="Type to narrow the list", compact=True)
        self.list = LineList(row, empty="Nothing matches.")
        self.list.show(items, 0)
        self._texts = [(item, "".join(text for side in row(item, 500) for text, _ in side).lower()) for item in items]
        super().__init__(title, "↑↓ move · enter choose · esc cancel", then, self.input, self.list)
        self.box.styles.max_height = max(len(items), 1) + 3

    def on_input_changed(self) -> None:
        words = self.input.value.lower().split()
        self.list.show([item for item, text in self._texts if all(word in text for word in words)], 0)

    def on_line_list_clicked(self) -> None:
        self.app.post_message(events.Key("enter", None))

    async def press(self, key: str) -> bool:
        steps = {"down": 1, "ctrl+n": 1, "tab": 1, "up": -1, "ctrl+p": -1, "pagedown": 10, "pageup": -10}
        if key in steps:
            self.list.step(steps[key])
        elif key == "enter" and self.list.index is not None:
            await self.finish(self.list.items[self.list.index])
        return key in steps or key == "enter"


class Read(Dialog[None]):
    """With `accept`, which names what `y` does, it is also a question."""

    def __init__(
        self, title: str, paragraphs: Sequence[Paragraph], accept: str, then: Callable[[], object] | None
    ) -> None:
        self.pane = TextPane(paragraphs)
        hint = f"y {accept} · esc no" if then else "j k scroll · esc close"
        super().__init__(title, hint, then and (lambda _: then()), self.pane)

    async def press(self, key: str) -> bool:
        lines = {"j": 1, "down": 1, "k": -1, "up": -1, "G": 10**9, "end": 10**9, "g": -(10**9), "home": -(10**9)}
        pages = {"ctrl+d": 0.5, "ctrl+u": -0.5, "space": 1, "pagedown": 1, "pageup": -1}
        if key in lines:
            self.pane.scroll_lines(lines[key])
        elif key in pages:
            self.pane.scroll_pages(pages[key])
        elif key == "y" and self.then:
            await self.finish(None)
        elif key in ("q", "?", "n") or (key == "enter" and not self.then):
            await self.close()
        return True
