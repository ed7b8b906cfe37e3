"""The Eval tab: a scoreboard over the selected configuration's runs. Enter opens a run's diff."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container

from cervello_tui.domain.clock import local_time
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.evaluation import Evaluation
from cervello_tui.domain.text import count
from cervello_tui.engine.evaluation import reporting
from cervello_tui.evaluation import sentences
from cervello_tui.evaluation.report import Report, Row
from cervello_tui.evaluation.scores import GradedRun
from cervello_tui.tui.actions import Action
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.diff.keys import DIFF_ACTIONS
from cervello_tui.tui.evaluation import board, marks, summary
from cervello_tui.tui.evaluation.launcher import Launcher
from cervello_tui.tui.evaluation.run_view import RunView
from cervello_tui.tui.line_list import LineList, RowParts
from cervello_tui.tui.palette import BOLD, PLAIN
from cervello_tui.tui.tab import Tab
from cervello_tui.tui.text_pane import TextPane, wrap

_FAR = 10**9


class EvalTab(Tab):
    ACTIONS = (
        Action("eval_open", "enter", "Open the run's diff, with hits, misses and noise marked", "open"),
        Action("eval_back", "escape", "Back to the scoreboard", "back"),
        Action("eval_next", "J down", "Next run; in a diff, next mark", "next"),
        Action("eval_previous", "K up", "Previous run; in a diff, previous mark"),
        Action("eval_next_configuration", "tab", "The same case under the next configuration", "configuration"),
        Action("eval_previous_configuration", "shift+tab", "The same case under the previous configuration"),
        Action("eval_detail_down", "pagedown", "Scroll the detail down"),
        Action("eval_detail_up", "pageup", "Scroll the detail up"),
        Action("eval_report", "i", "Read the whole report, with its settings", "report"),
        Action("eval_pick", "A", "Open another evaluation", "others"),
        Action("eval_run", "R", "Run an evaluation, or stop the one that is running", "run"),
        *(action._replace(hint="") for action in DIFF_ACTIONS),
    )
    DEFAULT_CSS = """
    #eval-lower { layout: horizontal; height: 1fr; }
    #eval-runs, #eval-side { width: 1fr; }
    #eval-facts { height: 11; }
    #eval-detail { height: 1fr; }
    .-narrow #eval-side, .-short #eval-facts { display: none; }
    """
    SCOPED_CSS = False

    def __init__(self) -> None:
        super().__init__()
        self.report: Report | None = None
        self.row: Row | None = None
        self.board: LineList[board.Entry] = LineList(self._board_row)
        self.verdict, self.welcome = TextPane(), TextPane()
        self.runs: LineList[GradedRun] = LineList(self._run_row, id="eval-runs", empty="No run to compare yet.")
        self.facts, self.detail = TextPane(id="eval-facts"), TextPane(id="eval-detail")
        side = Container(self.facts, self.detail, id="eval-side")
        self.overview = Container(self.board, self.verdict, Container(self.runs, side, id="eval-lower"))
        self.run_view = RunView()
        self.launcher = Launcher(self.workbench)
        self.overview.display = self.welcome.display = False
        #: The evaluation that the owner picked. With none, the tab follows the latest.
        self._picked: str | None = None
        self._loaded: object = None
        self._loading = self._opened = False
        self._name_width = 0

    def compose(self) -> ComposeResult:
        yield from (self.welcome, self.overview, self.run_view)

    # Loading

    def sync(self) -> None:
        self._paint()
        wanted = (self._picked, reporting.version(self.engine))
        if wanted != self._loaded and not self._loading:
            self._loading = True
            self.workbench.background.call(self._load, partial(self._arrived, wanted), partial(self._failed, wanted))

    def _load(self) -> Report | None:
        evaluation = reporting.picked_or_latest(self.engine, self._picked)
        return reporting.report_of(self.engine, evaluation) if evaluation else None

    def _arrived(self, version: object, report: Report | None) -> None:
        self._loaded, self._loading = version, False
        same = report and self.report and report.evaluation.id == self.report.evaluation.id
        # A newer evaluation waits until the open diff is closed.
        if self._opened and not same:
            self._loaded = None
            return
        self.report, name = report, self.row and self.row.name
        rows = report.rows if report else ()
        self._select(next((row for row in rows if row.name == name), rows[0] if rows else None))
        self.sync()

    def _failed(self, version: object, message: str) -> None:
        self._loaded, self._loading = version, False
        self.workbench.complain(message)

    def _select(self, row: Row | None) -> None:
        """Stay on the same case, so that configurations can be compared on it."""
        before, runs = self.runs.selected, row.runs if row else ()
        slots = [(run.case.id, run.attempt.repeat) for run in runs]
        slot = before and (before.case.id, before.attempt.repeat)
        self.row, self._name_width = row, max((len(self._name_of(run)) for run in runs), default=0)
        self.runs.show(runs, slots.index(slot) if slot and slot in slots else 0)

    # Painting

    async def on_resize(self) -> None:
        await self.workbench.attempt(self._paint)

    def _paint(self) -> None:
        report, row, palette = self.report, self.row, self.palette
        self.welcome.display = report is None and self._loaded is not None
        self.overview.display = report is not None and not self._opened
        self.run_view.display = self._opened
        self.welcome.show(summary.welcome(self.workbench.key_of("eval_run"), palette))
        self.workbench.footer.repaint()
        if report is None or row is None:
            return
        width, height = self.size
        entries = board.entries(report.rows, row, every_chance=2 * len(report.rows) < height // 3 + 2)
        self.board.heading = board.heading(board.Columns.fitting(report.rows, width - 1))
        selected = next(at for at, entry in enumerate(entries) if entry.row is row and entry.kind == "score")
        self.board.show(entries, selected)
        self.board.styles.height = min(len(entries) + 1, max(4, height * 2 // 5))
        said = summary.verdict(report, palette)
        self.verdict.show(said, keep_place=True)
        roomy = self.screen.has_class("-tall")
        self.verdict.heading = ([(" Verdict", BOLD)], []) if roomy else None
        self.verdict.styles.height = min(sum(1 for _ in wrap(said, width - 3)) + roomy, max(2, height // 4))
        legend = [marks.named(kind, palette) for kind in marks.KINDS]
        self.runs.heading = [(f" {count(len(row.runs), 'run')} of {row.name} ", BOLD)], legend
        self.facts.heading = [(f" {row.name}", BOLD)], [("95% intervals, by case ", palette.muted)]
        self.facts.show(summary.facts(row, palette))
        self._paint_detail(keep_place=True)
        self.run_view.follow(move=False)

    def _paint_detail(self, *, keep_place: bool = False) -> None:
        run = self.runs.selected
        self.detail.heading = [(f" {self._name_of(run)}" if run else "", BOLD)], []
        self.detail.show(marks.run_detail(run, self.palette) if run else [], keep_place=keep_place)

    def _board_row(self, entry: board.Entry, width: int) -> RowParts:
        return board.parts(entry, board.Columns.fitting(self.report.rows if self.report else (), width), self.palette)

    def _run_row(self, run: GradedRun, width: int) -> RowParts:
        return marks.run_row(run, self._name_of(run).ljust(self._name_width), self.palette)

    def _name_of(self, run: GradedRun) -> str:
        return sentences.run_name(run, self.report.evaluation.repeat if self.report else 1)

    def status(self) -> list[list[Part]]:
        items: list[list[Part]] = []
        if self.launcher.running:
            items.append([(self.launcher.progress, self.palette.accent + BOLD)])
        if self.report and self.row:
            evaluation, scored = self.report.evaluation, self.row.quality
            if not board.Columns.fitting(self.report.rows, self.size.width - 1).counts:
                counts = f"precision {sentences.counts(scored.precision)}, recall {sentences.counts(scored.recall)}"
                items.append([(counts, PLAIN)])
            items.append([(sentences.scope(self.report), PLAIN)])
            texts = (local_time(evaluation.at), f"evaluation {evaluation.id[:8]}", f"corpus {evaluation.corpus_hash}")
            items += [[(text, self.palette.muted)] for text in texts]
        return items

    # Actions

    def handler(self, action_id: str) -> Callable[[], object]:
        if not any(action.id == action_id for action in DIFF_ACTIONS):
            return super().handler(action_id)
        if self._opened:
            return self.run_view.keys.handler(action_id) or (lambda: None)
        # On the scoreboard, the diff's motions move among runs and configurations.
        half = max(1, self.runs.size.height // 2)
        motions = {
            "line_down": partial(self._step, 1),
            "line_up": partial(self._step, -1),
            "half_page_down": partial(self._step, half),
            "half_page_up": partial(self._step, -half),
            "diff_end": partial(self._step, _FAR),
            "diff_start": partial(self._step, -_FAR),
            "scroll_right": partial(self._turn, 1),
            "scroll_left": partial(self._turn, -1),
        }
        return motions.get(action_id) or (lambda: None)

    def _step(self, rows: int) -> None:
        if self._opened:
            self.run_view.step(rows)
        else:
            self.runs.step(rows)
            self._paint_detail()

    def _turn(self, by: int) -> None:
        if self.report:
            rows = self.report.rows
            selected = next(at for at, row in enumerate(rows) if row is self.row)
            self._select(rows[(selected + by) % len(rows)])
            if self._opened:
                self._open()
            self._paint()

    def _open(self) -> None:
        if self.row and (run := self.runs.selected):
            change = reporting.change_of(self.engine, run.case)
            self.run_view.show(run, f"{self._name_of(run)} · {self.row.name}", change)
            self._opened = True

    def action_eval_open(self) -> None:
        if not self._opened:
            self._open()
            self._paint()

    def action_eval_back(self) -> None:
        self._opened = False
        self.sync()

    def action_eval_next(self) -> None:
        self._step(1)

    def action_eval_previous(self) -> None:
        self._step(-1)

    def action_eval_next_configuration(self) -> None:
        self._turn(1)

    def action_eval_previous_configuration(self) -> None:
        self._turn(-1)

    def action_eval_detail_down(self) -> None:
        self._reading.scroll_pages(0.5)

    def action_eval_detail_up(self) -> None:
        self._reading.scroll_pages(-0.5)

    @property
    def _reading(self) -> TextPane:
        if self._opened:
            return self.run_view.detail
        return self.verdict if self.screen.has_class("-narrow") else self.detail

    async def action_eval_report(self) -> None:
        if self.report:
            await self.workbench.read("The report", summary.everything(self.report, self.palette))

    async def action_eval_pick(self) -> None:
        def row(evaluation: Evaluation, width: int) -> RowParts:
            names = ", ".join(configuration.name for configuration in evaluation.configurations)
            left = [(f"{local_time(evaluation.at)}  ", self.palette.muted), (names, PLAIN)]
            return left, [(f" {count(len(evaluation.cases), 'case')} ", self.palette.muted)]

        def pick(evaluation: Evaluation) -> None:
            self._picked = None if evaluation is stored[0] else evaluation.id
            self.action_eval_back()

        if not (stored := reporting.recent(self.engine)):
            raise CervelloError("No evaluation has been run here yet.")
        await self.workbench.choose("Evaluations", stored, row, pick)

    async def action_eval_run(self) -> None:
        self._picked = None
        await self.launcher.start_or_stop()

    async def on_line_list_clicked(self, event: LineList.Clicked) -> None:
        if event.source is self.board and self.board.selected:
            self._select(self.board.selected.row)
        await self.workbench.attempt(self._paint)
