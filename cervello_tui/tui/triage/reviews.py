"""Running the reviewers in the background, and saying how that went."""

from concurrent.futures import Future
from typing import TYPE_CHECKING

from cervello_tui.domain.change import EXCLUSIONS, ChangeSpec, Checkpoint
from cervello_tui.domain.spend import money
from cervello_tui.domain.text import count
from cervello_tui.engine import changes
from cervello_tui.engine.worker import jobs
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.palette import BOLD, PLAIN
from cervello_tui.tui.text_pane import Paragraph
from cervello_tui.tui.triage.member import Member

if TYPE_CHECKING:
    from cervello_tui.review.report import Progress, Report
    from cervello_tui.tui.triage.tab import TriageTab


class Reviews(Member):
    def __init__(self, tab: "TriageTab") -> None:
        super().__init__(tab)
        #: The change that the workbench was started on, as last read.
        self.launched = tab.checkpoint
        #: How to read the shown change again. A stored change is reviewed as it is.
        self._spec: ChangeSpec | None = tab.opening.spec
        self._job: Future[None] | None = None
        self._turn = 0
        self._report: Report | None = None
        self._failure = ""
        self._progress = ""
        #: Whether the files are known to differ from the diff that is shown.
        self._outdated = False

    @property
    def running(self) -> bool:
        return self._job is not None

    def start(self, *, fresh: bool = False) -> None:
        """Review the shown change. What is stored already is not paid for again."""
        self._reset()
        checkpoint, turn, model = self.tab.checkpoint, self._turn, self.tab.crew.picker.usable("model")

        def progressed(progress: "Progress") -> None:
            if turn == self._turn:
                self._progress = f" {progress.done}/{progress.total}" if progress.total > 1 else ""
                self.workbench.footer.repaint()

        def ended(report: "Report | None", failure: str = "") -> None:
            if turn == self._turn:
                self._job, self._report, self._failure = None, report, failure
                self._announce()

        review = self.in_worker(jobs.review, progressed, jobs.Packed.of(self.engine, checkpoint), model, fresh)
        self._job = self.workbench.background.run(review, ended, lambda failure: ended(None, failure))
        self.tab.show_list()

    def _reset(self) -> None:
        if self._job:
            self._job.cancel()
        self._turn += 1
        self._job, self._report, self._failure, self._progress = None, None, "", ""
        self._outdated = False

    def look_for_edits(self) -> None:
        turn = self._turn

        def compare(id: str) -> None:
            if turn == self._turn:
                self._outdated = id != self.tab.checkpoint.id
                self.workbench.footer.repaint()

        if self._spec:
            self.workbench.background.run(self.in_worker(jobs.current_id, None, self._spec), compare)

    def _announce(self) -> None:
        problems = [problem.message for run in self._report.runs for problem in run.problems] if self._report else []
        if problem := self._failure or next(iter(problems), ""):
            self.workbench.complain(
                f"The review did not finish ({self.workbench.key_of('report')} has details). {problem}"
            )
        self.tab.crew.source.catch_up()
        self.tab.show_list()

    def open_and_review(self, spec: ChangeSpec, *, fresh: bool = False) -> None:
        checkpoint = changes.capture(self.engine, spec)
        same_work = spec == self._spec
        if spec == self.tab.opening.spec:
            self.launched = checkpoint
        self._spec = spec
        self.tab.crew.source.show_change(checkpoint, same_work=same_work)
        self.start(fresh=fresh)

    def open_stored(self, checkpoint: Checkpoint) -> None:
        """Browsing spends nothing: a stored change is reviewed only when the owner asks."""
        self._reset()
        self._spec = None
        self.tab.crew.source.show_change(checkpoint)
        self.workbench.say(f"Press {self.workbench.key_of('back')} to return to {self.launched.title}.")

    def action_review(self, *, fresh: bool = False) -> None:
        self.workbench.say()
        self.workbench.key_pressed = False
        if self._spec:
            self.open_and_review(self._spec, fresh=fresh)
        else:
            self.start(fresh=fresh)

    def action_review_fresh(self) -> None:
        self.action_review(fresh=True)

    def why_empty(self) -> str:
        """A failure, or files that nobody read, must never look like a clean review."""
        if self.running:
            return "Reviewing…"
        if self.tab.worklist.hidden:
            return "All its findings are hidden."
        if self._failure or (self._report and self._report.outcome != "complete"):
            return "The review did not finish."
        if self._report and self._report.unread:
            return f"No findings; no reviewer read {count(len(self._report.unread), 'file')}."
        if not self.tab.checkpoint.included:
            return "Nothing to review."
        if not self._report:
            return "No findings are stored."
        return "No findings." if self.tab.crew.picker.usable("model") else "No findings from the static checks."

    def status(self) -> list[list[Part]]:
        palette, report, key = self.tab.palette, self._report, self.workbench.key_of
        items: list[list[Part]] = []
        if self._outdated:
            items.append([(f"files changed ({key('review')})", palette.yellow + BOLD)])
        if self.running:
            items.append([(f"reviewing{self._progress}…", palette.accent)])
        elif self._failure or (report and report.outcome != "complete"):
            items.append([(f"review {report.outcome if report else 'failed'} ({key('report')})", palette.red + BOLD)])
        if not self.tab.crew.picker.usable("model"):
            items.append([(f"no model ({key('pick_models')})", palette.yellow)])
        budget = self.engine.budget
        items.append([(money(budget.spent), PLAIN), (f" of {money(budget.cap)}", palette.muted)])
        left_out = (
            len(self.tab.checkpoint.files) - len(self.tab.checkpoint.included) + len(report.unread if report else ())
        )
        if left_out and not self.running:
            items.append([(f"{count(left_out, 'file')} unread ({key('report')})", palette.yellow)])
        return items

    async def action_report(self) -> None:
        palette, checkpoint, report = self.tab.palette, self.tab.checkpoint, self._report
        lines: list[Paragraph] = [[(f"{checkpoint.title}, checkpoint {checkpoint.id}", BOLD)]]
        lines += [[(notice, palette.yellow)] for notice in (report.notices if report else checkpoint.notices)]
        lines += [[(text, palette.red)] for text in (self._failure, self.tab.crew.prelabeler.error) if text]
        lines += [[("The review is still running.", palette.muted)]] if self.running else []
        for run in report.runs if report else ():
            outcome = (run.outcome, palette.green if run.outcome == "complete" else palette.red)
            lines += [[], [(f"{run.reviewer}  ", palette.accent + BOLD), outcome]]
            read = f"Read {count(len(run.reviewed), 'file')}, made {count(run.claims, 'claim')}"
            lines.append(
                [(f"{read}, {run.invalid_location:,} at no real place. Cost {money(run.usage.dollars)}.", PLAIN)]
            )
            for problem in run.problems:
                lines += [[(problem.message, palette.red)], *([(f"  {path}", palette.muted)] for path in problem.paths)]
        if report and report.unread:
            lines += [
                [],
                [("No reviewer could read", palette.accent + BOLD)],
                *([(f"  {path}", PLAIN)] for path in report.unread),
            ]
        if excluded := [(file.path, EXCLUSIONS[file.excluded]) for file in checkpoint.files if file.excluded]:
            lines += [[], [("Excluded", palette.accent + BOLD)]]
            lines += [[(f"  {path}  ", PLAIN), (reason, palette.muted)] for path, reason in excluded]
        await self.workbench.read("The review", lines)
