"""Starts and stops an evaluation from the workbench."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING

from cervello_tui.domain.spend import money
from cervello_tui.engine import models
from cervello_tui.evaluation.report import Report
from cervello_tui.tui.palette import PLAIN

if TYPE_CHECKING:
    from cervello_tui.engine.evaluation.evaluating import Progress
    from cervello_tui.tui.app import Workbench


class Launcher:
    def __init__(self, workbench: "Workbench") -> None:
        self._workbench = workbench
        self._work: Future[None] | None = None
        #: A stopped evaluation takes a moment to clear up, and the next one waits for that.
        self._turn = asyncio.Lock()
        #: How far it is, for the status line.
        self.progress = ""

    @property
    def running(self) -> bool:
        return self._work is not None and not self._work.done()

    async def start_or_stop(self) -> None:
        workbench, engine = self._workbench, self._workbench.engine
        if self._work and self.running:
            self._work.cancel()
            workbench.say("Stopped. The same choice resumes it.")
            return
        # The strategies of each choice. The static checks have none.
        choices: dict[str, list[str]] = {"The static checks (free)": []}
        # The Triage tab is where the owner is asked for consent.
        if (model := models.chosen(engine, "model")) and not models.needs_consent(engine, model):
            strategies: list[str] = list(dict.fromkeys(["diff", engine.strategy]))
            left = money(max(0.0, engine.budget.cap - engine.budget.spent))
            choices[f"{model}: {' against '.join(strategies)} (at most {left})"] = strategies
        await workbench.choose(
            "Run on the built-in dev and val cases",
            list(choices),
            lambda title, _: ([(title, PLAIN)], []),
            lambda title: self._start(choices[title]),
        )

    def _start(self, strategies: Sequence[str]) -> None:
        workbench = self._workbench

        async def evaluate() -> Report:
            # Imported here, off the interface's thread: no key waits for it, and a failure is only a message.
            from cervello_tui.engine.evaluation import evaluating, planning

            plan = planning.Plan(strategies=strategies) if strategies else planning.Plan(models=["none"])
            async with self._turn:
                return await evaluating.run(workbench.engine, plan, self._listen)

        def done(report: Report) -> None:
            workbench.say(report.evaluation.stopped or "The evaluation has ended.")

        self.progress = "Starting"
        self._work = workbench.background.run(evaluate, done)
        self._work.add_done_callback(lambda _: self._repaint())
        workbench.say()

    def _listen(self, progress: "Progress") -> None:
        runs = f"{progress.done}/{progress.total} runs, {money(progress.spent)} spent"
        self.progress = runs if progress.total else progress.message
        self._repaint()

    def _repaint(self) -> None:
        self._workbench.background.post(self._workbench.footer.repaint)
