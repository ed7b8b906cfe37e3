"""The diff pane's actions, for any tab that has one: list `DIFF_ACTIONS`, and ask `DiffKeys` for their handlers."""

import re
from collections.abc import Callable

from cervello_tui.domain.errors import CervelloError
from cervello_tui.tui.actions import Action
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.diff.document import START, Place
from cervello_tui.tui.diff.painter import file_counts, file_title
from cervello_tui.tui.diff.view import DiffView

DIFF_ACTIONS = (
    Action("line_down", "j", "Diff: next line"),
    Action("line_up", "k", "Diff: previous line"),
    Action("half_page_down", "ctrl+d", "Diff: half a page down"),
    Action("half_page_up", "ctrl+u", "Diff: half a page up"),
    Action("diff_start", "g home", "Diff: start of the change"),
    Action("diff_end", "G end", "Diff: end of the change"),
    Action("next_hunk", "]", "Diff: next hunk"),
    Action("previous_hunk", "[", "Diff: previous hunk"),
    Action("next_file", "}", "Diff: next file"),
    Action("previous_file", "{", "Diff: previous file"),
    Action("go_to_file", "T", "Diff: go to a file by name"),
    Action("scroll_right", "l right", "Diff: scroll right"),
    Action("scroll_left", "h left", "Diff: scroll left"),
    Action("search", "/", "Diff: search", "search"),
    Action("next_match", "n", "Diff: next match"),
    Action("previous_match", "N", "Diff: previous match"),
    Action("side_by_side", "s", "Diff: side by side, or unified", "split"),
    Action("wrap", "w", "Diff: wrap long lines"),
    Action("expand", "x", "Diff: show more lines near the cursor"),
    Action("more_context", "+ =", "Diff: more context everywhere"),
    Action("less_context", "-", "Diff: less context everywhere"),
)
_WHOLE_FILE = 10**9
_CONTEXTS = (0, 3, 10, 30, _WHOLE_FILE)
_SHIFT = 16
_GUTTER = 16


class DiffKeys:
    def __init__(self, view: DiffView) -> None:
        self.view = view

    def handler(self, action_id: str) -> Callable[[], object] | None:
        """None for an action that is not the diff's."""
        found: Callable[[], object] | None = getattr(self, f"action_{action_id}", None)
        return found if self.view.document.files or not found else lambda: None

    def action_line_down(self) -> None:
        self.view.go(self.view.document.moved(self.view.cursor, 1))

    def action_line_up(self) -> None:
        self.view.go(self.view.document.moved(self.view.cursor, -1))

    def action_half_page_down(self) -> None:
        self.view.scroll_rows(self.view.size.height // 2)

    def action_half_page_up(self) -> None:
        self.view.scroll_rows(-(self.view.size.height // 2))

    def action_diff_start(self) -> None:
        self.view.jump(START)

    def action_diff_end(self) -> None:
        self.view.jump(self.view.document.end)

    def action_next_hunk(self) -> None:
        self.view.jump(self.view.document.next_edit(self.view.cursor, 1) or self.view.cursor)

    def action_previous_hunk(self) -> None:
        self.view.jump(self.view.document.next_edit(self.view.cursor, -1) or self.view.cursor)

    def action_next_file(self) -> None:
        if self.view.cursor.file + 1 < len(self.view.document.files):
            self.to_file(self.view.cursor.file + 1)

    def action_previous_file(self) -> None:
        self.to_file(max(0, self.view.cursor.file - (self.view.cursor.row == 0)))

    def to_file(self, index: int) -> None:
        self.view.jump(Place(index, 0), above=0)

    async def action_go_to_file(self) -> None:
        files, palette = self.view.document.files, self.view.palette

        def row(index: int, width: int) -> tuple[list[Part], list[Part]]:
            return file_title(files[index], palette, width - 14), file_counts(files[index], palette)

        await self.view.workbench.choose("Go to a file", range(len(files)), row, self.to_file)

    def action_scroll_right(self) -> None:
        self.view.shift += _SHIFT
        self.view.repaint()

    def action_scroll_left(self) -> None:
        self.view.shift = max(0, self.view.shift - _SHIFT)
        self.view.repaint()

    async def action_search(self) -> None:
        def search(text: str) -> None:
            # As in vim's smartcase: a capital letter makes the case count.
            self.view.search = re.compile(re.escape(text), re.I if text == text.lower() else 0) if text else None
            self.view.repaint()
            if text:
                self._match(1)

        await self.view.workbench.ask("Search the diff", search)

    def action_next_match(self) -> None:
        self._match(1)

    def action_previous_match(self) -> None:
        self._match(-1)

    def _match(self, direction: int) -> None:
        view = self.view
        if not view.search:
            raise CervelloError(f"There is no search yet. Press {view.workbench.key_of('search')} to start one.")
        if not (place := view.document.search(view.search, view.cursor, direction)):
            raise CervelloError("No line of the diff matches.")
        view.workbench.say()
        view.jump(place)
        if (source := view.document[place].source) is not None and not view.wrap:
            found = view.search.search(view.document.layout(place.file).diff.lines[source])
            room = view.size.width // (2 if view.document.side_by_side else 1) - _GUTTER
            view.shift = max(0, found.start() - room // 2) if found and found.end() > room else 0

    def action_side_by_side(self) -> None:
        self.view.reshape(self.view.document.context, not self.view.document.side_by_side)

    def action_wrap(self) -> None:
        self.view.wrap, self.view.shift = not self.view.wrap, 0
        self.view.go(self.view.cursor)

    def action_expand(self) -> None:
        self.view.open_gap()

    def action_more_context(self) -> None:
        self._step_context(1)

    def action_less_context(self) -> None:
        self._step_context(-1)

    def _step_context(self, step: int) -> None:
        document = self.view.document
        context = _CONTEXTS[max(0, min(_CONTEXTS.index(document.context) + step, len(_CONTEXTS) - 1))]
        self.view.reshape(context, document.side_by_side)
        self.view.workbench.say(
            "Showing whole files." if context == _WHOLE_FILE else f"Showing {context} lines of context."
        )
