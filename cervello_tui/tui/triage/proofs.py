"""Verifying a finding in the sandbox, and what a verified one leads to: a patch, or a bisect."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, cast

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.engine import models
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.triage.member import Member

if TYPE_CHECKING:
    from cervello_tui.tui.bisect.tab import BisectTab
    from cervello_tui.tui.triage.tab import TriageTab

Progress = Callable[[str], object]


class Proofs(Member):
    def __init__(self, tab: "TriageTab") -> None:
        super().__init__(tab)
        #: The latest step of each finding that is being worked on.
        self._steps: dict[str, str] = {}

    async def action_verify(self) -> None:
        if not self.tab.crew.picker.usable("model"):
            return await self.action_verify_with_test()
        finding, name = self.finding, self._model()

        async def verify(progress: Progress) -> Finding:
            from cervello_tui.engine import verifying

            async with models.open_model(self.engine, name) as model:
                return await verifying.verify(self.engine, finding, model=model, on_progress=progress)

        return self._start(finding, verify)

    async def action_verify_with_test(self) -> None:
        finding = self.finding

        def run(path: str) -> None:
            async def verify(progress: Progress) -> Finding:
                from cervello_tui.engine import verifying

                test = self.engine.repo.root / path.strip()
                return await verifying.verify(self.engine, finding, test=test, on_progress=progress)

            if path.strip():
                self._start(finding, verify)

        why = "" if self.tab.crew.picker.usable("model") else "No model is chosen to write a test. "
        await self.workbench.ask(f"{why}Path of your own test", run)

    def action_fix(self) -> None:
        finding, name = self._verified(), self._model()

        async def fix(progress: Progress) -> Finding:
            from cervello_tui.engine import fixing

            async with models.open_model(self.engine, name) as model:
                return (await fixing.fix(self.engine, finding, model=model, on_progress=progress)).finding

        self._start(finding, fix)

    async def action_bisect_finding(self) -> None:
        finding = self._verified()
        tab = cast("BisectTab", await self.workbench.show_tab("bisect"))
        await self.workbench.attempt(tab.bisect_finding, finding)

    def _start(self, finding: Finding, work: Callable[[Progress], Awaitable[Finding]]) -> None:
        """The result is stored as evidence, which the detail pane shows. No dialog opens under the owner's keys."""
        if finding.id in self._steps:
            raise CervelloError("This finding is being worked on already.")

        def stepped(step: str) -> None:
            if finding.id in self._steps:
                self._steps[finding.id] = step
                self.workbench.footer.repaint()

        def done(result: Finding) -> None:
            del self._steps[finding.id]
            read = f"Press {self.workbench.key_of('read_finding')} on it to read the evidence."
            self.workbench.say(f"{finding.title}: {result.evidence[-1].summary} {read}")
            self.tab.crew.source.catch_up()

        def failed(message: str) -> None:
            del self._steps[finding.id]
            self.workbench.complain(message)

        background = self.workbench.background
        self._steps[finding.id] = "Starting"
        self.workbench.say()
        background.run(lambda: work(lambda step: background.post(stepped, step)), done, failed)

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
