"""Keeps the pre-labeler just ahead of the owner, so that nothing is spent on findings that they never reach."""

from concurrent.futures import Future
from itertools import chain, islice
from typing import TYPE_CHECKING

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.engine import labelling
from cervello_tui.engine.worker import jobs
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.palette import BOLD
from cervello_tui.tui.triage.member import Member

if TYPE_CHECKING:
    from cervello_tui.tui.triage.tab import TriageTab

AHEAD = 20


class Prelabeler(Member):
    def __init__(self, tab: "TriageTab") -> None:
        super().__init__(tab)
        self.error = ""
        self._name: str | None = None
        self._paused = False
        self._job: Future[None] | None = None
        self._wanted: list[Finding] = []
        #: Labelled before their pre-labels were ready. Without those, agreement would leave the quick decisions out.
        self._overtaken: dict[str, Finding] = {}
        #: The list that was last searched for those.
        self._searched: list[Finding] | None = None
        #: Alarms that are done or have failed since the last start.
        self._tried: set[str] = set()
        self._failures = 0

    def start(self) -> None:
        if self._job:
            self._job.cancel()
        self._name, self._job, self._paused = self.tab.crew.picker.usable("labeler"), None, False
        self._tried, self._failures, self.error = set(), 0, ""
        self._searched = None
        self.nudge()

    def also(self, finding: Finding) -> None:
        if self._name:
            self._overtaken[finding.alarm] = finding

    def nudge(self) -> None:
        """The owner has moved, or there are new findings."""
        worklist, wanted = self.tab.worklist, []
        if self._name and not self._paused:
            ahead = islice((row for number in worklist.onward() if not (row := worklist.rows[number]).label), AHEAD)
            if worklist.rows is not self._searched and not self.tab.elsewhere:
                self._searched = worklist.rows
                own = (row for row in worklist.rows if row.labels and labelling.own_label(self.engine, row))
                self._overtaken |= {row.alarm: row for row in own if self._needs(row)}
            behind = islice(filter(self._needs, reversed(self._overtaken.values())), AHEAD)
            wanted = list(chain(filter(self._needs, ahead), behind))
        if wanted != self._wanted:
            self._wanted = wanted
            self.workbench.background.run(self.in_worker(jobs.want, None, wanted))
        if wanted and self._name and not self._job:
            work = self.in_worker(jobs.prelabel, self._answered, self._name)
            self._job = self.workbench.background.run(work, self._ended, self._stopped)
            self.workbench.footer.repaint()

    def _needs(self, finding: Finding) -> bool:
        return finding.alarm not in self._tried and finding.wants_prelabel(self._name or "")

    def _answered(self, alarm: str, error: str) -> None:
        self._tried.add(alarm)
        self._overtaken.pop(alarm, None)
        if error:
            self._failures += 1
            if not self.error:
                self.workbench.complain(f"Pre-labeler: {error}")
            self.error = f"Pre-labeler: {error}"
            self.workbench.footer.repaint()

    def _ended(self, _: None) -> None:
        self._job = None
        self.tab.crew.source.catch_up()
        self.nudge()
        self.workbench.footer.repaint()

    def _stopped(self, message: str) -> None:
        self._job, self._paused, self.error = None, True, f"Pre-labeler: {message}"
        self.workbench.complain(
            f"The pre-labeler stopped ({self.workbench.key_of('pause_prelabels')} resumes it). {message}"
        )

    def action_pause_prelabels(self) -> None:
        if not self._name:
            raise CervelloError(f"No pre-labeler is chosen. Press {self.workbench.key_of('pick_models')} to pick one.")
        # Calls under way are paid for, so they are left to finish.
        self._paused = not self._paused
        if not self._paused and not self._job:
            self.start()
        self.nudge()
        self.workbench.say("The pre-labeler is paused." if self._paused else "The pre-labeler goes on.")

    def status(self) -> list[list[Part]]:
        palette = self.tab.palette
        if not self._name:
            return []
        if self._paused:
            return [[("◆ stopped", palette.red + BOLD) if self.error else ("◆ paused", palette.yellow)]]
        state: list[Part] = [("◆ pre-labelling…", palette.accent) if self._job else ("◆ ready", palette.muted)]
        return [state + ([(f" {self._failures:,} failed", palette.red)] if self._failures else [])]
