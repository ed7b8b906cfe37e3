"""One run: its case's diff, with hits, misses and noise marked."""

from textual.app import ComposeResult
from textual.containers import Container

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.text import one_line
from cervello_tui.evaluation.scores import GradedRun
from cervello_tui.tui.diff.keys import DiffKeys
from cervello_tui.tui.diff.view import DiffView, Marker
from cervello_tui.tui.evaluation import marks
from cervello_tui.tui.evaluation.marks import Mark
from cervello_tui.tui.line_list import LineList, RowParts
from cervello_tui.tui.palette import BOLD
from cervello_tui.tui.text_pane import TextPane


class RunView(Container):
    DEFAULT_CSS = """
    RunView { layout: horizontal; display: none; }
    RunView DiffView { width: 5fr; }
    RunView > Container { width: 3fr; min-width: 42; }
    RunView LineList { height: 2fr; }
    RunView TextPane { height: 3fr; }
    .-narrow RunView { layout: vertical; }
    .-narrow RunView DiffView, .-narrow RunView > Container { width: 1fr; min-width: 1; height: 1fr; }
    """
    SCOPED_CSS = False

    def __init__(self) -> None:
        super().__init__()
        self.diff = DiffView()
        self.keys = DiffKeys(self.diff)
        self.list: LineList[Mark] = LineList(self._row, empty="No defect, and no finding.")
        self.detail = TextPane()
        self._run: GradedRun | None = None

    def compose(self) -> ComposeResult:
        yield self.diff
        yield Container(self.list, self.detail)

    def show(self, run: GradedRun, title: str, change: Checkpoint) -> None:
        self._run = run
        self.list.heading = [(f" {title}", BOLD)], []
        self.list.show(marks.marks_of(run), 0)
        self.diff.show(None)
        self.diff.show(change)
        self.follow()

    def step(self, rows: int) -> None:
        self.list.step(rows)
        self.follow()

    def follow(self, *, move: bool = True) -> None:
        """Bring the diff and the detail in line with the selection and the palette."""
        if self._run is None:
            return
        palette, mark = self.diff.palette, self.list.selected
        markers = [Marker(each.location, *marks.sign(each.kind, palette)) for each in self.list.items]
        self.diff.mark(lambda path: [marker for marker in markers if marker.location.path == path])
        if mark is None:
            self.detail.show(marks.run_detail(self._run, palette))
            return
        self.diff.focus_on(mark.location, [marks.named(mark.kind, palette), (one_line(mark.title), BOLD)], move=move)
        problems = [[(f"{self._run.attempt.outcome}: {each}", palette.red)] for each in self._run.attempt.problems]
        self.detail.show([*problems, *marks.mark_detail(mark, self._run, palette)], keep_place=not move)

    async def on_line_list_clicked(self, event: LineList.Clicked) -> None:
        event.stop()
        await self.list.workbench.attempt(self.follow)

    def _row(self, mark: Mark, width: int) -> RowParts:
        return marks.mark_row(mark, width, self.list.palette)
