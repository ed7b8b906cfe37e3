"""The Metrics tab: its keys, and the counting that it does in the background while it is visible."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial

from textual.app import ComposeResult

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.label import spoken
from cervello_tui.domain.text import count
from cervello_tui.engine import label_files, metrics, watching
from cervello_tui.stats import sentences
from cervello_tui.stats.history import PARTS, Record
from cervello_tui.stats.report import Report, Reviewer
from cervello_tui.stats.trend import trend
from cervello_tui.tui.actions import Action
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.metrics.board import Board
from cervello_tui.tui.metrics.view import PANES, Detail, View
from cervello_tui.tui.palette import PLAIN
from cervello_tui.tui.tab import Tab


class MetricsTab(Tab):
    ACTIONS = (
        Action("metrics_next_pane", "tab", "Next pane", "pane"),
        Action("metrics_previous_pane", "shift+tab", "Previous pane"),
        Action("metrics_down", "j J down", "Next row"),
        Action("metrics_up", "k K up", "Previous row"),
        Action("metrics_left", "h left", "Left in the heat map"),
        Action("metrics_right", "l right", "Right in the heat map"),
        Action("metrics_open", "enter", "Open the findings of this row or cell in Triage", "open"),
        Action("metrics_scope", "s", "Switch between all history and this change", "scope"),
        Action("metrics_explain", "i", "Read everything that the numbers say", "explain"),
        Action("metrics_breakdown", "b", "Break down by category or by severity", "breakdown"),
        Action("metrics_next_labeler", "]", "Next pre-labeler", "pre-labeler"),
        Action("metrics_previous_labeler", "[", "Previous pre-labeler"),
        Action("metrics_assisted", "p", "Switch the heat map between blind and assisted labels", "assisted"),
        Action("metrics_refuted", "R", "Open the findings that this reviewer refuted"),
        Action("metrics_disagreements", "D", "Open the findings on which owners disagree"),
        Action("metrics_export", "E", "Export the labels to labels/", "export"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.view = View()
        self.board = Board(self.view)
        #: Whether something is being worked out. One thing is at a time, so a burst of writes costs one more count.
        self.counting = False
        self._one_change = False
        self._counted_for: object = None
        self._unexported = 0
        self._export: Future[None] | None = None

    def compose(self) -> ComposeResult:
        yield self.board

    def sync(self) -> None:
        if not self.counting and self.workbench.tab is self:
            self._count()
        self.board.repaint()
        self.workbench.footer.repaint()

    def status(self) -> list[list[Part]]:
        palette = self.palette
        items: list[list[Part]] = []
        if self.counting:
            items.append([("counting…", palette.accent)])
        if self._unexported:
            items.append([(f"{count(self._unexported, 'label')} not exported", palette.yellow)])
        return [*items, [("recall does not count unknown defects", palette.muted)], [("95% intervals", palette.muted)]]

    # Counting

    def _count(self) -> None:
        engine, view = self.engine, self.view
        checkpoint = self.workbench.triage.checkpoint if self._one_change else None
        state = (watching.revision(engine), checkpoint and checkpoint.id)
        self._unexported = label_files.unexported(engine)
        name = view.reviewer_name

        def work() -> tuple[Report, dict[str, Detail]]:
            report = metrics.of_change(engine, checkpoint) if checkpoint else metrics.of_history(engine)
            chosen = View(report, reviewer_name=name).reviewer
            return report, {chosen.name: _detail(report, chosen)} if chosen else {}

        def take_report(result: tuple[Report, dict[str, Detail]]) -> None:
            view.report, view.details = result
            view.scope = checkpoint.title if checkpoint else "All history"
            view.reviewer_name = view.reviewer.name if view.reviewer else ""
            self._counted_for = state
            self._finished()

        def take_detail(name: str, detail: Detail) -> None:
            view.details[name] = detail
            self._finished()

        if state != self._counted_for:
            self.counting = True
            self.workbench.background.call(work, take_report, self._failed)
        elif view.report and view.reviewer and not view.detail:
            self.counting = True
            detail, take = partial(_detail, view.report, view.reviewer), partial(take_detail, view.reviewer.name)
            self.workbench.background.call(detail, take, self._failed)

    def _finished(self) -> None:
        self.counting = False
        self.sync()

    def _failed(self, message: str) -> None:
        self.counting = False
        self.workbench.complain(message)

    # Moving

    def action_metrics_next_pane(self, step: int = 1) -> None:
        self.view.focus_on(PANES[(PANES.index(self.view.focus) + step) % len(PANES)])
        self.sync()

    def action_metrics_previous_pane(self) -> None:
        self.action_metrics_next_pane(-1)

    def action_metrics_down(self) -> None:
        self._move(1, 0)

    def action_metrics_up(self) -> None:
        self._move(-1, 0)

    def action_metrics_left(self) -> None:
        self._move(0, -1)

    def action_metrics_right(self) -> None:
        self._move(0, 1)

    def _move(self, down: int, right: int) -> None:
        if right:
            self.view.focus_on("agreement")
        self.view.move(down, right)
        self.sync()

    def action_metrics_next_labeler(self, step: int = 1) -> None:
        self.view.focus_on("agreement")
        self.view.next_labeler(step)
        self.sync()

    def action_metrics_previous_labeler(self) -> None:
        self.action_metrics_next_labeler(-1)

    def action_metrics_assisted(self) -> None:
        self.view.focus_on("agreement")
        self.view.assisted = not self.view.assisted
        self.sync()

    def action_metrics_breakdown(self) -> None:
        view = self.view
        view.by = "severity" if view.by == "category" else "category"
        view.focus_on("parts")
        self.sync()

    def action_metrics_scope(self) -> None:
        self._one_change = not self._one_change
        self.sync()

    async def on_board_clicked(self, event: Board.Clicked) -> None:
        await self.workbench.attempt(self.action_metrics_open if event.twice else self.sync)

    # Opening

    async def action_metrics_open(self) -> None:
        view = self.view
        if view.focus == "agreement" and view.labeler and view.table:
            owner, model = map(spoken, view.cell)
            ids = metrics.findings_behind(self.engine, view.table.records.get(view.cell, ()), view.labeler.labeler)
            await self._show(ids, f"You: {owner} · model: {model}")
        elif view.focus == "parts" and view.reviewer and view.part:
            await self._open(view.part.tally.records, f"{view.part.name} · {view.reviewer.name}")
        elif view.focus != "agreement" and view.reviewer:
            await self._open(view.reviewer.tally.records, view.reviewer.name)

    async def action_metrics_refuted(self) -> None:
        if reviewer := self.view.reviewer:
            await self._open(reviewer.refuted.records, f"Refuted · {reviewer.name}")

    async def action_metrics_disagreements(self) -> None:
        if report := self.view.report:
            await self._open([dispute.record for dispute in report.disagreements], "Owners disagree")

    async def _open(self, records: Sequence[Record], title: str) -> None:
        await self._show(metrics.findings_behind(self.engine, records), title)

    async def _show(self, ids: Sequence[str], title: str) -> None:
        if not ids:
            raise CervelloError(f"{title}: no findings.")
        await self.workbench.show_tab("triage")
        self.workbench.triage.show_findings(ids, title)

    async def action_metrics_explain(self) -> None:
        if report := self.view.report:
            said = sentences.everything(report, self.view.reviewer, self.view.labeler)
            await self.workbench.read("What the numbers say", [row for text in said for row in ([(text, PLAIN)], [])])

    def action_metrics_export(self) -> None:
        def tell(done: label_files.Exported) -> None:
            self.workbench.say(f"Wrote {count(done.findings, 'finding')}, {done.labelled:,} labelled, to {done.path}.")
            self.sync()

        self.workbench.say("Exporting…")
        # A second export would write the same file under the first.
        if not self._export or self._export.done():
            self._export = self.workbench.background.call(partial(label_files.export, self.engine), tell)


def _detail(report: Report, reviewer: Reviewer) -> Detail:
    return Detail({by: reviewer.parts(by) for by in PARTS}, trend(report.history, reviewer.tally.records))
