"""What every tab has in common."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, cast

from textual.widget import Widget

from cervello_tui.tui.actions import Action
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.palette import Palette

if TYPE_CHECKING:
    from cervello_tui.engine.core import Engine
    from cervello_tui.tui.app import Workbench


class Tab(Widget):
    """A tab is made with no arguments when it is first shown, and then lives until the workbench ends.

    Keys do not go through Textual's bindings or focus. The workbench calls `action_<id>` (plain or async) on the
    visible tab, one key after another. While an `Input` has the focus, keys go to it, and Escape leaves it.
    A `CervelloError` from an action is shown in the message line.

    From the workbench a tab can use `say`, `background`, `ask`, `choose`, `read`, `triage` and `show_tab`.
    Where the terminal is under 100 columns wide, the screen has the CSS class `-narrow`.
    """

    DEFAULT_CSS = "Tab { height: 1fr; }"
    # Its children cover it, so drawing its background would be wasted.
    BLANK = True
    ACTIONS: ClassVar[tuple[Action, ...]] = ()

    @property
    def workbench(self) -> "Workbench":
        return cast("Workbench", self.app)

    @property
    def engine(self) -> "Engine":
        return self.workbench.engine

    @property
    def palette(self) -> Palette:
        return self.workbench.palette

    def handler(self, action_id: str) -> Callable[[], object]:
        return cast("Callable[[], object]", getattr(self, f"action_{action_id}"))

    def sync(self) -> None:
        """Catch up with the store and the palette.

        Called when the tab is shown, when the theme changes, and while it is visible, soon after another thread
        or process has written. Do slow work through `workbench.background`.
        """

    def status(self) -> list[list[Part]]:
        """Items for the status line, the most important first. After a change, call `workbench.footer.repaint()`."""
        return []
