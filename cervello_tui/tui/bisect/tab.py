"""The Bisect tab. It shows a run from the store and its live channel, so one started elsewhere looks the same."""

import asyncio
from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container, Horizontal

from cervello_tui.bisect import wording
from cervello_tui.domain.bisection import Bisection, Observation, Plan
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.text import count
from cervello_tui.engine import models
from cervello_tui.engine.bisect import bisecting, explaining, planning
from cervello_tui.engine.bisect.watching import Progress
from cervello_tui.providers.names import destination
from cervello_tui.stats.wording import duration
from cervello_tui.tui.actions import Action
from cervello_tui.tui.bisect import verdict
from cervello_tui.tui.bisect.follower import Follower, Listed, Sight
from cervello_tui.tui.bisect.form import Form
from cervello_tui.tui.bisect.funnel import Funnel
from cervello_tui.tui.bisect.signs import named, sign
from cervello_tui.tui.bisect.workers import Workers
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.diff.keys import DIFF_ACTIONS, DiffKeys
from cervello_tui.tui.diff.view import DiffView
from cervello_tui.tui.line_list import LineList, RowParts
from cervello_tui.tui.palette import BOLD, PLAIN
from cervello_tui.tui.tab import Tab
from cervello_tui.tui.text_pane import TextPane

_FRAME_SECONDS = 0.1
_NO_CULPRIT = "This bisect has not named a culprit."


class BisectTab(Tab):
    DEFAULT_CSS = """
    BisectTab #top { height: auto; }
    BisectTab Funnel { width: 1fr; height: 100%; }
    BisectTab LineList { width: 44; height: 100%; margin-left: 1; }
    BisectTab Workers { height: 1fr; }
    BisectTab #result { layout: horizontal; height: 1fr; }
    BisectTab DiffView { width: 3fr; height: 1fr; }
    BisectTab TextPane { width: 2fr; height: 1fr; }
    .-narrow BisectTab #result { layout: vertical; }
    .-narrow BisectTab DiffView, .-narrow BisectTab TextPane { width: 100%; }
    .-narrow BisectTab DiffView { height: 3fr; }
    .-narrow BisectTab TextPane { height: 2fr; }
    """
    SCOPED_CSS = False
    ACTIONS = (
        Action("bisect_start", "enter b", "Start the bisect in the form", "start"),
        Action("bisect_edit", "e", "Edit the form", "edit"),
        Action("bisect_stop", "X", "Stop this bisect", "stop"),
        Action("bisect_resume", "c", "Go on with this bisect"),
        Action("bisect_triage", "t", "Review the culprit in Triage", "review"),
        Action("bisect_result", "v", "Read the result in full", "result"),
        Action("bisect_hypotheses", "H", "Ask a model why the culprit fails"),
        Action("bisect_outputs", "o", "Read the output of a tested commit", "outputs"),
        Action("bisect_copy", "y", "Copy the culprit's hash"),
        Action("bisect_older", "J down", "Show the next older bisect"),
        Action("bisect_newer", "K up", "Show the next newer bisect"),
        Action("bisect_choose", "r", "Choose an earlier bisect", "earlier"),
        *(action._replace(hint="") for action in DIFF_ACTIONS),
    )

    def __init__(self) -> None:
        super().__init__()
        self.form, self.funnel, self.worker_cards = Form(), Funnel(), Workers()
        self.runs: LineList[Listed] = LineList(self._run_row)
        self.diff, self.words = DiffView(), TextPane()
        self._top = Horizontal(self.funnel, self.runs, id="top")
        self._result = Container(self.diff, self.words, id="result")
        self.progress: Progress | None = None
        self.follower = Follower(self.workbench, self._take)
        #: The model that is working on each bisection's hypotheses.
        self._asking: dict[str, str] = {}

    def compose(self) -> ComposeResult:
        yield from (self.form, self._top, self.worker_cards, self._result)

    def on_mount(self) -> None:
        self._frames = self.set_interval(_FRAME_SECONDS, self._frame, pause=True)

    async def on_resize(self) -> None:
        await self.workbench.attempt(self._paint)

    async def on_input_submitted(self) -> None:
        await self.workbench.attempt(self.action_bisect_start)

    async def on_line_list_clicked(self) -> None:
        await self.workbench.attempt(self._step, 0)

    def handler(self, action_id: str) -> Callable[[], object]:
        return DiffKeys(self.diff).handler(action_id) or super().handler(action_id)

    # Following the store

    def sync(self) -> None:
        if not self.form.filled:
            good, command = planning.latest_tag(self.engine), planning.default_command(self.engine)
            self.form.fill(good, "HEAD", command, planning.last_plan(self.engine))
            self._paint()
        self.follower.look()

    def _frame(self) -> None:
        if self.display:
            self.follower.look()
        else:
            self._frames.pause()

    def _take(self, sight: Sight) -> None:
        ids = [run.id for run, _ in sight.listed]
        shown = sight.progress.bisection.id if sight.progress else None
        self.runs.show(sight.listed, ids.index(shown) if shown in ids else None)
        if not self.progress or self.progress.bisection.id != shown:
            self.words.show([])
        self.progress = sight.progress
        if sight.culprit is not self.diff.checkpoint:
            self.diff.show(None)
            self.diff.show(sight.culprit)
            if sight.culprit and sight.culprit.files:
                DiffKeys(self.diff).action_next_hunk()
        if any(running for _, running in sight.listed):
            self._frames.resume()
        else:
            self._frames.pause()
        self._paint()

    def _paint(self) -> None:
        progress, palette, key_of = self.progress, self.palette, self.workbench.key_of
        running = bool(progress and progress.running)
        self.funnel.show(progress)
        self._top.display = bool(progress)
        self.runs.display = self.size.width >= 130 and len(self.runs.items) > 1
        room = self.size.height * (5 if running else 4) // 10
        self._top.styles.height = max(self.funnel.height_within(room), min(room, 6) if self.runs.display else 0)
        self.runs.heading = [(" Bisects", BOLD)], [(f"{len(self.runs.items)} ", palette.muted)]
        self.worker_cards.display, self._result.display = running, not running
        self.diff.display = bool(self.diff.checkpoint)
        if not progress:
            self.words.show(verdict.welcome(palette, key_of))
        elif running:
            self.worker_cards.show(progress)
        else:
            self.words.heading = verdict.heading(progress, palette)
            asking = self._asking.get(progress.bisection.id, "")
            self.words.show(verdict.verdict(progress, palette, key_of, asking), keep_place=True)
        self.workbench.footer.repaint()

    def _run_row(self, item: Listed, width: int) -> RowParts:
        return verdict.run_row(*item, self.palette)

    def status(self) -> list[list[Part]]:
        if not (progress := self.progress):
            return [[("No bisect has run here", self.palette.muted)]]
        bisection = progress.bisection
        outcome = wording.outcome(bisection, progress.running)
        items = [[verdict.run_sign(bisection, progress.running, self.palette), (f" {outcome}", BOLD)]]
        if self.runs.index is not None:
            items.append([(f"bisect {self.runs.index + 1} of {len(self.runs.items)}", PLAIN)])
        items.append([(count(len(progress.observations), "run"), PLAIN)])
        return [*items, [(count(bisection.plan.jobs, "job"), PLAIN)], [(f"id {bisection.id[:8]}", self.palette.muted)]]

    # Running

    def take_over(self, bisection: Bisection) -> None:
        """Run a bisection that was not begun with the form, and put it there for the next try."""
        plan = bisection.plan
        self.form.fill(plan.good, plan.bad, planning.as_typed(plan), plan)
        self._run(bisection)

    def _run(self, bisection: Bisection) -> None:
        self._show(bisection.id)
        if not bisection.conclusion and bisection.id not in self.follower.own:
            self.follower.own.add(bisection.id)
            done, failed = partial(self._ended, bisection.id), partial(self._failed, bisection.id)
            self.workbench.background.run(partial(bisecting.run, self.engine, bisection), done, failed)

    def bisect_finding(self, finding: Finding) -> None:
        """Find the commit at which a verified finding's test began to fail."""

        def begin() -> Bisection:
            good, bad = planning.range_of(self.engine, planning.verified(self.engine, finding.id))
            return bisecting.begin(self.engine, Plan(good, bad, (), planning.default_jobs(), finding=finding.id))

        self.workbench.background.call(begin, self.take_over)

    def _show(self, id: str | None) -> None:
        self.follower.wanted = id
        self.sync()

    def _failed(self, id: str, message: str) -> None:
        self.follower.own.discard(id)
        self.workbench.complain(message)
        self.sync()

    def _ended(self, id: str, bisection: Bisection) -> None:
        self.follower.own.discard(id)
        if bisection.first_bad:
            self.workbench.say(f"The bisect found the first bad commit: {bisection.first_bad[:8]}.")
            if (model := models.chosen(self.engine, "model")) and not models.needs_consent(self.engine, model):
                self._ask(bisection, model)
        self.sync()

    def _ask(self, bisection: Bisection, model: str) -> None:
        def finished(result: Bisection | str) -> None:
            self._asking.pop(bisection.id, None)
            if isinstance(result, str):
                self.workbench.complain(f"No hypotheses: {result}")
            self.sync()

        self._asking[bisection.id] = model
        ask = partial(explaining.hypothesise, self.engine, bisection, model)
        self.workbench.background.run(ask, finished, finished)
        self._paint()

    # Actions

    @property
    def _shown(self) -> Progress:
        if not self.progress:
            raise CervelloError(f"No bisect has run here. Press {self.workbench.key_of('bisect_start')} to start one.")
        return self.progress

    @property
    def _culprit(self) -> str:
        if not (commit := self._shown.bisection.first_bad):
            raise CervelloError(_NO_CULPRIT)
        return commit

    def action_bisect_start(self) -> None:
        self.workbench.background.call(partial(bisecting.begin, self.engine, self.form.plan(self.engine)), self._run)
        self.workbench.say()
        self.screen.set_focus(None)

    def action_bisect_edit(self) -> None:
        self.form.edit()
        self.workbench.say("tab next field · enter start · esc leave the form")

    def action_bisect_stop(self) -> None:
        if not self._shown.running:
            raise CervelloError("This bisect is not running.")
        bisecting.stop(self.engine, self._shown.bisection)

    def action_bisect_resume(self) -> None:
        if self._shown.bisection.conclusion:
            raise CervelloError("This bisect has ended.")
        self.workbench.say()
        self.workbench.background.call(partial(bisecting.resumed, self.engine, self._shown.bisection), self._run)

    async def action_bisect_triage(self) -> None:
        spec = ChangeSpec(commit=self._culprit)
        await self.workbench.show_tab("triage")
        self.workbench.triage.open_change(spec)

    async def action_bisect_result(self) -> None:
        if self._shown.running:
            raise CervelloError("This bisect is still running.")
        title = "".join(text for text, _ in verdict.heading(self._shown, self.palette)[0])
        await self.workbench.read(title, self.words.paragraphs)

    async def action_bisect_hypotheses(self) -> None:
        bisection, engine = self._shown.bisection, self.engine
        if not bisection.first_bad:
            raise CervelloError(_NO_CULPRIT)
        if bisection.id in self._asking:
            return
        if not (model := models.chosen(engine, "model")):
            raise CervelloError("Hypotheses need a model. Choose one in Triage, or start with --model.")
        if not models.needs_consent(engine, model):
            self._ask(bisection, model)
            return

        def agreed() -> None:
            models.consent(engine, model)
            self._ask(bisection, model)

        sent = await asyncio.to_thread(explaining.what_is_sent, engine, bisection, model)
        title = f"Let {model} send this repository's code to {destination(model)}, now and from now on?"
        await self.workbench.read(title, [[(sent, PLAIN)]], "send", agreed)

    async def action_bisect_outputs(self) -> None:
        progress, palette = self._shown, self.palette

        def row(seen: Observation, width: int) -> RowParts:
            left = [(f"{seen.round:>3} ", palette.muted), sign(seen.result, palette, progress.hangs)]
            left += [(f" {seen.commit[:8]} ", palette.yellow), (progress.subject(seen.commit), PLAIN)]
            return left, [
                named(seen.result, palette, progress.hangs),
                (f" {duration(seen.seconds):>7} ", palette.muted),
            ]

        async def read(seen: Observation) -> None:
            title = f"{seen.commit[:8]} {progress.subject(seen.commit)}"
            await self.workbench.read(title, [[(seen.output or "The command printed nothing.", PLAIN)]])

        await self.workbench.choose("Tested commits", progress.observations[::-1], row, read)

    def action_bisect_copy(self) -> None:
        self.workbench.copy_to_clipboard(self._culprit)
        self.workbench.say(f"Copied {self._culprit}.")

    def action_bisect_older(self) -> None:
        self._step(1)

    def action_bisect_newer(self) -> None:
        self._step(-1)

    def _step(self, rows: int) -> None:
        self.runs.step(rows)
        if selected := self.runs.selected:
            self._show(selected[0].id)

    async def action_bisect_choose(self) -> None:
        await self.workbench.choose("Bisects", self.runs.items, self._run_row, lambda item: self._show(item[0].id))
