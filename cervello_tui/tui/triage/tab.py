"""The Triage tab's panes, and what keeps them in step. Its actions are in the modules beside it."""

import gc
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container

from cervello_tui.domain.change import ChangeSpec, Checkpoint, FileChange
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.text import count
from cervello_tui.engine.opening import Opening
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.diff.keys import DiffKeys
from cervello_tui.tui.diff.painter import file_counts, file_title
from cervello_tui.tui.diff.view import DiffView, Marker
from cervello_tui.tui.line_list import LineList, RowParts
from cervello_tui.tui.palette import BOLD, PLAIN
from cervello_tui.tui.tab import Tab
from cervello_tui.tui.text_pane import TextPane
from cervello_tui.tui.triage import rows, status
from cervello_tui.tui.triage.actions import TRIAGE_ACTIONS
from cervello_tui.tui.triage.detail import detail
from cervello_tui.tui.triage.worklist import Worklist

if TYPE_CHECKING:
    from cervello_tui.tui.triage.crew import Crew


class _Side(Container):
    BLANK = True


class TriageTab(Tab):
    ACTIONS = TRIAGE_ACTIONS
    DEFAULT_CSS = """
    TriageTab { layout: horizontal; }
    #files { width: 24%; max-width: 44; display: none; }
    #diff { width: 5fr; }
    #side { width: 3fr; min-width: 42; max-width: 84; }
    #findings { height: 2fr; }
    #detail { height: 3fr; }
    .-narrow TriageTab { layout: vertical; }
    .-narrow #files { width: 1fr; max-width: 100%; height: 30%; }
    .-narrow #diff { width: 1fr; height: 1fr; }
    .-narrow #side { width: 1fr; min-width: 1; max-width: 100%; height: 1fr; }
    .-narrow #findings, .-narrow #detail { height: 1fr; }
    """
    SCOPED_CSS = False

    def __init__(self, opening: Opening) -> None:
        super().__init__()
        self.opening = opening
        #: The change under review. While findings of many changes are listed, the diff shows others.
        self.checkpoint = opening.checkpoint
        #: What is listed in place of that change's findings, if anything.
        self.elsewhere = ""
        self.assisted = False
        self.started = False
        self.worklist = Worklist()
        self.diff = DiffView(id="diff")
        self.diff_keys = DiffKeys(self.diff)
        self.files: LineList[FileChange] = LineList(self._file_row, id="files")
        self.list: LineList[Finding] = LineList(self._finding_row, id="findings")
        self.detail = TextPane(id="detail")

    def compose(self) -> ComposeResult:
        yield self.files
        yield self.diff
        yield _Side(self.list, self.detail, id="side")

    async def on_mount(self) -> None:
        await self.workbench.attempt(self.begin, self.opening.findings)

    def on_resize(self) -> None:
        self._show_detail(keep_place=True)
        if not self.started:
            self.call_after_refresh(self._start)

    def _start(self) -> None:
        """Once the first screen is up, load the store's libraries and set the reviewers to work."""
        gc.freeze()
        gc.enable()
        self.workbench.background.call(lambda: import_module("cervello_tui.tui.triage.crew"), lambda _: self.crew)

    @cached_property
    def crew(self) -> "Crew":
        from cervello_tui.tui.triage.crew import Crew

        crew = vars(self)["crew"] = Crew(self)
        self.started = True
        crew.start()
        return crew

    def handler(self, action_id: str) -> Callable[[], object]:
        if self.files.display or action_id == "file_list":
            self.call_after_refresh(self._follow_cursor)
        return (
            self.diff_keys.handler(action_id)
            or getattr(self, f"action_{action_id}", None)
            or self.crew.handler(action_id)
        )

    # For other tabs

    def show_findings(self, ids: Sequence[str], title: str) -> None:
        """List these findings, of any changes. A labelled one shows its pre-labels with their reasons."""
        self.crew.source.show_findings(ids, title)

    def open_change(self, spec: ChangeSpec) -> None:
        """Show another change, and review it."""
        self.workbench.key_pressed = False
        self.crew.reviews.open_and_review(spec)

    # Keeping the panes in step

    def begin(self, findings: Sequence[Finding]) -> None:
        """Start on a new list: at its first unlabelled finding, else at the top of the diff."""
        self.worklist = Worklist()
        self.worklist.show_hidden = bool(self.elsewhere)
        self.worklist.load(findings)
        self.worklist.index = self.worklist.next_unlabelled()
        if self.elsewhere and self.worklist.index is None and findings:
            self.worklist.index = 0
        self.show_selected()
        self.show_list()

    def select(self, index: int) -> None:
        if self.worklist.rows:
            self.worklist.index = max(0, min(index, len(self.worklist.rows) - 1))
        self.show_selected()

    def show_selected(self, *, move: bool = True) -> None:
        finding = self.worklist.selected
        if finding and self.started:
            finding = self.crew.deciding.uncovered(finding)
        self._show_change(self.crew.source.checkpoint_of(finding) if self.elsewhere else self.checkpoint)
        caption = rows.caption(finding, self.palette) if finding else ()
        self.diff.focus_on(finding.location if finding else None, caption, move=move)
        self.list.show(self.worklist.rows, self.worklist.index)
        self._show_heading()
        self._show_detail(keep_place=not move)
        if move and finding:
            self.diff.upcoming = self.worklist.rows[((self.worklist.index or 0) + 1) % len(self.worklist.rows)].location
            if self.started:
                self.call_after_refresh(self.crew.prelabeler.nudge)

    def show_list(self) -> None:
        """Show changed findings, and move nothing."""
        self.diff.mark(self._markers_in)
        self.list.show(self.worklist.rows, self.worklist.index)
        self._show_heading()
        if self.files.display:
            self.files.repaint()
        self.workbench.footer.repaint()

    def sync(self) -> None:
        self.crew.source.catch_up()

    def restyle(self) -> None:
        self.show_selected(move=False)
        self.show_list()
        self._show_subject()

    def status(self) -> list[list[Part]]:
        items = [status.progress(self.worklist, self.palette, bar=self.size.width >= 120)]
        # Wilson's interval would be too narrow for findings of many changes; the Metrics tab has theirs.
        items += [] if self.elsewhere else [status.precision(self.worklist, self.palette)]
        items += [[("assisted", self.palette.yellow + BOLD)]] if self.assisted else []
        return items + (self.crew.status() if self.started else [])

    def _show_change(self, checkpoint: Checkpoint | None) -> None:
        if checkpoint is self.diff.checkpoint and self.diff.empty:
            return
        self.diff.show(checkpoint)
        self.diff.empty = _NO_CHANGE if checkpoint else _NO_CODE
        self.files.show(self.diff.document.files, 0)
        self.files.heading = ([(f" {count(len(self.files.items), 'file')}", BOLD)], [])
        self.show_list()
        self._show_subject()

    def _show_subject(self) -> None:
        shown, palette = self.diff.checkpoint, self.palette
        added, removed = shown.size if shown else (0, 0)
        counts = [(f"+{added:,} ", palette.green), (f"−{removed:,} ", palette.red)] if shown and shown.included else []
        self.workbench.header.subject = (shown.title if shown else "", counts)
        self.workbench.header.repaint()

    def _show_heading(self) -> None:
        worklist, palette = self.worklist, self.palette
        filters = " ".join("|".join(sorted(values)) for values in worklist.filters.values())
        hidden = f"{worklist.hidden:,} hidden ({self.workbench.key_of('hidden')})  " if worklist.hidden else ""
        position = "" if worklist.index is None else f"{worklist.index + 1:,}/"
        self.list.heading = (
            [(f" {self.elsewhere or 'Findings'}  ", BOLD), (filters, palette.yellow)],
            [(hidden, palette.yellow), (f"{position}{len(worklist.rows):,} ", palette.muted)],
        )
        self.list.empty = (
            "None passes the filters." if filters else self.crew.reviews.why_empty() if self.started else ""
        )

    def _show_detail(self, *, keep_place: bool) -> None:
        finding, palette = self.worklist.selected, self.palette
        if finding is None:
            self.detail.heading = ([(" Detail", BOLD)], [])
            self.detail.show([[("No finding is selected.", palette.muted)]] if self.worklist.rows else [])
            return
        about = [
            (f" {finding.severity} ", palette.severity(finding.severity) + BOLD),
            (finding.category.replace("_", " "), PLAIN),
        ]
        self.detail.heading = (about, [(f"{finding.id[:8]} ", palette.muted)])
        roomy = self.app.size.height >= 32 and self.app.size.width >= 100
        self.detail.show(detail(finding, palette, self.engine.owner, roomy=roomy), keep_place=keep_place)

    def _follow_cursor(self) -> None:
        if self.files.display and self.files.index != self.diff.cursor.file:
            self.files.select(self.diff.cursor.file)

    def _markers_in(self, path: str) -> list[Marker]:
        shown, palette = self.diff.checkpoint, self.palette
        listed = (self.worklist.rows[number] for number in self.worklist.by_path.get(path, ()))
        here = (finding for finding in listed if not self.elsewhere or (shown and finding.checkpoint == shown.id))
        return [rows.marker(finding, palette) for finding in sorted(here, key=lambda one: bool(one.label))]

    def _finding_row(self, finding: Finding, width: int) -> RowParts:
        return rows.list_row(finding, width, self.palette, self.engine.owner)

    def _file_row(self, file: FileChange, width: int) -> RowParts:
        left = sum(not self.worklist.rows[number].label for number in self.worklist.by_path.get(file.path, ()))
        right = [(" ", PLAIN), (f"●{left} " if left else "", self.palette.orange), *file_counts(file, self.palette)]
        return file_title(file, self.palette, width - sum(len(text) for text, _ in right))[:2], right

    # Actions that need no store

    def action_next_finding(self) -> None:
        self.select(self.worklist.vacated if self.worklist.index is None else self.worklist.index + 1)

    def action_previous_finding(self) -> None:
        self.select((self.worklist.vacated if self.worklist.index is None else self.worklist.index) - 1)

    def action_detail_down(self) -> None:
        self.detail.scroll_pages(1)

    def action_detail_up(self) -> None:
        self.detail.scroll_pages(-1)

    def action_zoom(self) -> None:
        side = self.query_one("#side")
        side.display = not side.display

    def action_file_list(self) -> None:
        self.files.display = not self.files.display

    async def on_line_list_clicked(self, event: LineList.Clicked) -> None:
        self.workbench.key_pressed = True
        if event.source.id == "files":
            self.diff_keys.to_file(event.index)
        else:
            await self.workbench.attempt(self.select, event.index)

    def on_diff_view_clicked(self) -> None:
        """A click on a cited line selects its finding."""
        self.workbench.key_pressed = True
        self._follow_cursor()
        at, selected = self.diff.location, self.worklist.selected
        if at and not self.elsewhere and not (selected and selected.location[:2] == at[:2]):
            for number in self.worklist.by_path.get(at.path, ()):
                if self.worklist.rows[number].location.start_line == at.start_line:
                    self.worklist.index = number
                    return self.show_selected(move=False)
        return None


_NO_CHANGE = (
    "There is no change here.",
    "",
    "cervello --commit HEAD     opens the last commit",
    "cervello --base REF        opens everything since REF",
    "cervello review --last 10  fills a backlog to label",
)
_NO_CODE = ("The code of this finding's change is not stored here.", "It came from a label file.")
