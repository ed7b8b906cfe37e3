"""Verifying a finding in the sandbox, and what a verified one leads to: a patch, or a bisect."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, cast

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.engine.worker import jobs
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.triage.member import Member

if TYPE_CHECKING:
    from cervello_tui.tui.bisect.tab import BisectTab
    from cervello_tui.tui.triage.tab import TriageTab


class Proofs(Member):
    def __init__(self, tab: "TriageTab") -> None:
        super().__init__(tab)
        #: The latest step of each finding that is being worked on.
        self._steps: dict[str, str] = {}

    async def action_verify(self) -> None:
        if not self.tab.crew.picker.usable("model"):
            return await self.action_verify_with_test()
        return self._start(self.finding, jobs.verify, self._model())

    async def action_verify_with_test(self) -> None:
        finding = self.finding

        def run(path: str) -> None:
            if path.strip():
                self._start(finding, jobs.verify, self.engine.repo.root / path.strip())

        why = "" if self.tab.crew.picker.usable("model") else "No model is chosen to write a test. "
        await self.workbench.ask(f"{why}Path of your own test", run)

    def action_fix(self) -> None:
        self._start(self._verified(), jobs.fix, self._model())

    async def action_bisect_finding(self) -> None:
        finding = self._verified()
        tab = cast("BisectTab", await self.workbench.show_tab("bisect"))
        await self.workbench.attempt(tab.bisect_finding, finding)

    def _start(self, finding: Finding, job: Callable[..., Awaitable[str]], means: object) -> None:
        """The result is stored as evidence, which the detail pane shows. No dialog opens under the owner's keys."""
        if finding.id in self._steps:
            raise CervelloError("This finding is being worked on already.")

        def stepped(step: str) -> None:
            if finding.id in self._steps:
                self._steps[finding.id] = step
                self.workbench.footer.repaint()

        def done(shown: str) -> None:
            del self._steps[finding.id]
            read = f"Press {self.workbench.key_of('read_finding')} on it to read the evidence."
            self.workbench.say(f"{finding.title}: {shown} {read}")
            self.tab.crew.source.catch_up()

        def failed(message: str) -> None:
            del self._steps[finding.id]
            self.workbench.complain(message)

        self._steps[finding.id] = "Starting"
        self.workbench.say()
        self.workbench.background.run(self.in_worker(job, stepped, finding, means), done, failed)

    def _model(self) -> str:
        if name := self.tab.crew.picker.usable("model"):
            return name
        raise CervelloError(f"This needs a model. Press {self.workbench.key_of('pick_models')} to pick one.")

    def _verified(self) -> Finding:
        if self.finding.status != "verified_defect":
            raise CervelloError(f"This finding is not verified yet. Press {self.workbench.key_of('verify')} first.")
        return self.finding

    def status(self) -> list[list[Part]]:
        return [[(f"{step}…", self.tab.palette.accent)] for step in self._steps.values()]
