"""Starts and stops an evaluation from the workbench."""

from concurrent.futures import Future
from typing import TYPE_CHECKING

from cervello_tui.domain.spend import money
from cervello_tui.engine import models
from cervello_tui.engine.evaluation import evaluating
from cervello_tui.engine.evaluation.planning import Plan
from cervello_tui.evaluation.report import Report
from cervello_tui.tui.palette import PLAIN

if TYPE_CHECKING:
    from cervello_tui.tui.app import Workbench


class Launcher:
    def __init__(self, workbench: "Workbench") -> None:
        self._workbench = workbench
        self._work: Future[None] | None = None
        self.progress: evaluating.Progress | None = None

    @property
    def running(self) -> bool:
        return self._work is not None and not self._work.done()

    async def start_or_stop(self) -> None:
        workbench, engine = self._workbench, self._workbench.engine
        if self._work and self.running:
            self._work.cancel()
            workbench.say("Stopped. The same choice resumes it.")
            return
        plans = {"The static checks (free)": Plan(models=["none"])}
        # The Triage tab is where the owner is asked for consent.
        if (model := models.chosen(engine, "model")) and not models.needs_consent(engine, model):
            strategies = list(dict.fromkeys(["diff", engine.strategy]))
            left = money(max(0.0, engine.budget.cap - engine.budget.spent))
            plans[f"{model}: {' against '.join(strategies)} (at most {left})"] = Plan(strategies=strategies)
        await workbench.choose(
            "Run on the built-in dev and val cases",
            list(plans),
            lambda title, _: ([(title, PLAIN)], []),
            lambda title: self._start(plans[title]),
        )

    def _start(self, plan: Plan) -> None:
        workbench = self._workbench
        workbench.say()

        def listen(progress: evaluating.Progress) -> None:
            self.progress = progress
            workbench.background.post(workbench.footer.repaint)

        def done(report: Report) -> None:
            workbench.say(report.evaluation.stopped or "The evaluation has ended.")

        self._work = workbench.background.run(lambda: evaluating.run(workbench.engine, plan, listen), done)
