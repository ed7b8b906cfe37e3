"""The workbench's shell: tabs, keys, dialogs and the message line."""

import asyncio
import inspect
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from textual import events
from textual.app import App, ComposeResult
from textual.screen import Screen

from cervello_tui.domain.errors import explained
from cervello_tui.tui.actions import EVERYWHERE, TABS, Action, remapped, tab_class
from cervello_tui.tui.background import Background
from cervello_tui.tui.bars import Footer, Header
from cervello_tui.tui.line_list import RowParts
from cervello_tui.tui.palette import BOLD, DARK, DARK_256, LIGHT, LIGHT_256, NO_COLOUR, PLAIN, Palette
from cervello_tui.tui.tab import Tab
from cervello_tui.tui.text_pane import Paragraph
from cervello_tui.tui.triage.tab import TriageTab

if TYPE_CHECKING:
    from cervello_tui.engine.opening import Opening
    from cervello_tui.tui.dialogs import Dialog

Item = TypeVar("Item")
_WATCH_SECONDS = 0.3
_SETTLE_ROUNDS = 100


class _Screen(Screen[None]):
    # Its children cover it, so drawing its background would be wasted.
    BLANK = True


class Workbench(App[None]):
    TITLE = "cervello"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "Dialog Input"
    CSS = "Screen { overflow: hidden hidden; }"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012

    def __init__(self, opening: "Opening", then: "Callable[[Workbench], object] | None" = None) -> None:
        # Textual takes NO_COLOR out of the environment, and would obey it even when it is empty.
        colourless = bool(os.environ.get("NO_COLOR") or os.environ.pop("NO_COLOR", None))
        super().__init__(ansi_color=colourless or None)
        self.engine = opening.engine
        self.background = Background(self)
        self.header, self.footer = Header(), Footer()
        self.triage = TriageTab(opening)
        self.tab_id = "triage"
        self.tabs: dict[str, Tab] = {"triage": self.triage}
        #: From the launch or a request for a review until the next key, a first finding may take the selection.
        self.key_pressed = False
        self.keys: asyncio.Queue[events.Key] = asyncio.Queue()
        self._then = then
        self._keys_of: dict[str, str] = {}
        self._store_version: int | None = None
        self._bind_keys()
        self._use(NO_COLOUR if colourless else self._coloured(dark=not self._prefers_light()))

    @property
    def tab(self) -> Tab:
        return self.tabs[self.tab_id]

    @property
    def dialog(self) -> "Dialog[Any] | None":
        return cast("Dialog[Any]", self.screen) if len(self.screen_stack) > 1 else None

    def get_default_screen(self) -> Screen[None]:
        return _Screen(id="_default")

    def compose(self) -> ComposeResult:
        yield self.header
        yield self.triage
        yield self.footer

    def on_mount(self) -> None:
        self.run_worker(self._take_keys())
        self.set_interval(_WATCH_SECONDS, self._watch_store)
        if self._then:
            self.call_after_refresh(self.attempt, self._then, self)

    def on_unmount(self) -> None:
        if self.triage.started:
            self.triage.crew.worker.stop()
        self.background.stop()

    def on_app_focus(self) -> None:
        """The owner is back from another window, where they may have edited."""
        if self.triage.started:
            self.triage.crew.reviews.look_for_edits()

    # Keys

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            self.keys.put_nowait(event)
        else:
            await super().on_event(event)

    async def _take_keys(self) -> None:
        """Finish each key before the next is looked at, so that keys typed ahead land where they were meant to."""
        while True:
            event = await self.keys.get()
            self.key_pressed = True
            await self.attempt(self._press, event)
            self.keys.task_done()

    async def _press(self, event: events.Key) -> None:
        key = event.character if event.is_printable and event.character and event.key != "space" else event.key
        dialog, typing = self.dialog, hasattr(self.focused, "insert_text_at_cursor")
        if dialog and key in ("escape", "ctrl+c"):
            await dialog.close()
        elif dialog and await dialog.press(key):
            pass
        elif typing and key in ("escape", "ctrl+c"):
            self.set_focus(None)
        elif not dialog and not typing and key in self._by_key:
            await self.perform(self._by_key[key])
        elif self.focused or key == "tab":
            await super().on_event(event)
            await self._settle()

    async def _settle(self) -> None:
        """Wait until Textual's own widgets have dealt with what they were sent."""
        quiet = 0
        for _ in range(_SETTLE_ROUNDS):
            await asyncio.sleep(0)
            busy = any(node.message_queue_size for node in (self, *self.screen.walk_children(with_self=True)))
            if (quiet := 0 if busy else quiet + 1) > 3:
                return

    def _bind_keys(self) -> None:
        self.actions = remapped((*self.tab.ACTIONS, *EVERYWHERE), self.engine.config.keys)
        self._by_key = {key: action for action in self.actions for key in action.keys.split()}
        # Other tabs' entries stay, since their background work can report while this one is shown.
        self._keys_of.update((action.id, action.keys) for action in self.actions)

    def key_of(self, action_id: str) -> str:
        """How to run an action, for a message."""
        keys = self._keys_of.get(action_id, "")
        return keys.split()[0] if keys else "the palette"

    async def perform(self, action: Action) -> None:
        if (tab := action.id.removeprefix("show_")) in TABS:
            await self.show_tab(tab)
        elif any(action.id == general.id for general in EVERYWHERE):
            await self.attempt(getattr(self, f"action_{action.id}"))
        else:
            await self.attempt(self.tab.handler(action.id))

    async def attempt(self, callback: Callable[..., object], *arguments: Any) -> None:
        """Call something, plain or async. A failure is shown, and ends nothing."""
        # Timers and background results still come due while the tabs are being taken down.
        if not self.is_running:
            return
        try:
            if inspect.isawaitable(result := callback(*arguments)):
                await result
        except Exception as error:
            self.complain(explained(error))

    # What tabs use

    async def show_tab(self, id: str) -> Tab:
        if id not in self.tabs:
            self.tabs[id] = tab_class(id)()
            await self.screen.mount(self.tabs[id], before=self.footer)
        if id != self.tab_id:
            self.set_focus(None)
            self.footer.message = ()
        self.tab_id = id
        for tab in self.tabs.values():
            tab.display = tab is self.tab
        self._bind_keys()
        await self._sync()
        return self.tab

    def say(self, *message: str | Paragraph) -> None:
        """Put a text, or up to two styled lines, in the message line. With nothing, clear it."""
        self.footer.message = [[(part, PLAIN)] if isinstance(part, str) else part for part in message]
        self.footer.repaint()

    def complain(self, message: str) -> None:
        self.say([("! ", self.palette.red + BOLD), (message, self.palette.red)])

    async def ask(self, title: str, then: Callable[[str], object], value: str = "") -> None:
        """Ask for one line. `then` is not called if the user cancels."""
        from cervello_tui.tui.dialogs import Ask

        await self._open(Ask(title, then, value))

    async def choose(
        self, title: str, items: Sequence[Item], row: Callable[[Item, int], RowParts], then: Callable[[Item], object]
    ) -> None:
        from cervello_tui.tui.dialogs import Choose

        await self._open(Choose(title, items, row, then))

    async def read(
        self, title: str, paragraphs: Sequence[Paragraph], accept: str = "", then: Callable[[], object] | None = None
    ) -> None:
        """Show a text. With `accept` and `then`, it is a question that `y` answers."""
        from cervello_tui.tui.dialogs import Read

        await self._open(Read(title, paragraphs, accept, then))

    async def _open(self, dialog: "Dialog[Any]") -> None:
        await self.push_screen(dialog)
        dialog.set_focus(next(iter(dialog.query("Input")), None))

    async def _watch_store(self) -> None:
        if self.triage.started:
            await self.attempt(self._notice_writes)

    async def _notice_writes(self) -> None:
        if (version := self.engine.store.version()) != self._store_version:
            self._store_version = version
            self.tab.sync()

    async def _sync(self) -> None:
        await self.attempt(self.tab.sync)
        self.header.repaint()
        self.footer.repaint()

    # Actions

    async def action_palette(self) -> None:
        def row(action: Action, width: int) -> RowParts:
            return [(action.title, PLAIN)], [(f"{action.keys} ", self.palette.accent)]

        await self.choose("Commands", self.actions, row, self.perform)

    async def action_help(self) -> None:
        rows = [
            [(f"{action.keys or '(palette)':<14}", self.palette.accent + BOLD), (action.title, PLAIN)]
            for action in self.actions
        ]
        await self.read("Keys", rows)

    async def action_read_message(self) -> None:
        await self.read("Message", self.footer.message)

    async def action_switch_theme(self) -> None:
        if self.palette is not NO_COLOUR:
            self._use(self._coloured(dark=not self.palette.dark))
            self.say()
            self.triage.restyle()
            await self._sync()

    def _use(self, palette: Palette) -> None:
        self.palette = palette
        if palette is not NO_COLOUR:
            self.register_theme(palette.theme)
        self.theme = palette.name

    def _coloured(self, *, dark: bool) -> Palette:
        if self.console.color_system == "truecolor":
            return DARK if dark else LIGHT
        return DARK_256 if dark else LIGHT_256

    def _prefers_light(self) -> bool:
        if self.engine.config.theme:
            return self.engine.config.theme == "light"
        # Some terminals say here what their background is; 7 and 15 are the whites.
        return os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
