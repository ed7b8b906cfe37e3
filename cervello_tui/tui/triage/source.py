"""Where the listed findings come from, and how they keep up with the store."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.domain.revision import Revision
from cervello_tui.engine import backlog, changes, findings, watching
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.triage.member import Member

if TYPE_CHECKING:
    from textual.timer import Timer

    from cervello_tui.tui.triage.tab import TriageTab

_QUIET_SECONDS = 2.0


class Source(Member):
    def __init__(self, tab: "TriageTab") -> None:
        super().__init__(tab)
        self._load: Callable[[], list[Finding]] = partial(findings.of_change, self.engine, tab.checkpoint)
        self._revision = tab.opening.revision
        self._loading = False
        self._stored = lru_cache(maxsize=8)(self._stored_change)
        self._unexported = 0
        self._recount: Timer | None = None

    def show_change(self, checkpoint: Checkpoint, *, same_work: bool = False) -> None:
        """With `same_work`, the filters and the selection stay."""

        def arrive(found: Sequence[Finding]) -> None:
            carry_on = same_work and not self.tab.elsewhere
            self.tab.checkpoint, self.tab.elsewhere = checkpoint, ""
            if carry_on:
                self._take(found)
            else:
                self.tab.begin(found)

        self._switch(partial(findings.of_change, self.engine, checkpoint), arrive)

    def show_findings(self, ids: Sequence[str], title: str) -> None:
        def arrive(found: Sequence[Finding]) -> None:
            self.tab.elsewhere = title
            self.tab.begin(found)

        self._switch(partial(backlog.across_changes, self.engine, ids[: backlog.QUEUE_LENGTH]), arrive)
        more = f"These are the first {backlog.QUEUE_LENGTH:,}. " if len(ids) >= backlog.QUEUE_LENGTH else ""
        self.workbench.say(f"{more}Press {self.workbench.key_of('back')} to return to {self.tab.checkpoint.title}.")

    def _switch(self, load: Callable[[], list[Finding]], arrive: Callable[[Sequence[Finding]], None]) -> None:
        """The owner asked for this, so it is done before their next key."""
        revision = watching.revision(self.engine)
        arrive(load())
        self._load, self._revision = load, revision

    def checkpoint_of(self, finding: Finding | None) -> Checkpoint | None:
        if finding is None or finding.checkpoint == self.tab.checkpoint.id:
            return self.tab.checkpoint
        return self._stored(finding.checkpoint)

    def _stored_change(self, id: str) -> Checkpoint | None:
        try:
            return changes.stored(self.engine, id)
        except CervelloError:
            return None

    def catch_up(self) -> None:
        """Take new labels and marks at once. Load the findings again, in the background, only if they changed."""
        now = watching.revision(self.engine)
        if (now.label, now.mark) != (self._revision.label, self._revision.mark):
            worklist = self.tab.worklist
            for alarm, (labels, marks) in watching.logs_since(self.engine, self._revision, worklist.by_alarm).items():
                for key in worklist.by_alarm[alarm]:
                    self._take_logs(worklist.all[key], replace(worklist.all[key], labels=labels, marks=marks))
            self._revision = now._replace(findings=self._revision.findings)
        self.count_unexported()
        if now.findings != self._revision.findings and not self._loading:
            self._loading, load = True, self._load
            self.workbench.background.call(load, partial(self._loaded, load, now), self._not_loaded)

    def reload(self) -> None:
        """At once, after the owner's own write."""
        self._switch(self._load, self._take)

    def _take_logs(self, old: Finding, new: Finding) -> None:
        if old == new:
            return
        self.tab.worklist.update(new)
        self.tab.show_list()
        if new.verb and new.verb != old.verb:
            self.workbench.say(
                f"{new.verb.by} {'dismissed' if new.verb.kind == 'dismiss' else 'confirmed'}: {new.title}"
            )
        if self.tab.worklist.selected is new:
            self.tab.show_selected(move=False)

    def _loaded(self, load: Callable[[], list[Finding]], revision: Revision, found: Sequence[Finding]) -> None:
        self._loading = False
        if load is self._load:
            self._revision = revision
            # With a finding selected, a label key may already be on its way, so no other may take the selection.
            self.workbench.key_pressed |= self.tab.worklist.selected is not None
            self._take(found)
        # A label may have been given while they were loading.
        self.catch_up()

    def _not_loaded(self, message: str) -> None:
        self._loading = False
        self.workbench.complain(message)

    def _take(self, found: Sequence[Finding]) -> None:
        worklist = self.tab.worklist
        was = worklist.selected
        worklist.load(found)
        if was and worklist.index is None and was.reviewer != MISSED:
            self.workbench.say(f"No longer on this change: {was.title}")
        first = worklist.index is None and not self.workbench.key_pressed
        if first:
            worklist.index = worklist.next_unlabelled()
        self.tab.show_selected(move=first)
        self.tab.show_list()
        self.tab.crew.prelabeler.nudge()

    def count_unexported(self) -> None:
        """The store goes with the clone, so say how much would be lost. It is counted in a pause between labels."""

        def counted() -> int:
            from cervello_tui.engine.label_files import unexported

            return unexported(self.engine)

        def show(number: int) -> None:
            self._unexported = number
            self.workbench.footer.repaint()

        if self._recount:
            self._recount.stop()
        self._recount = self.tab.set_timer(_QUIET_SECONDS, lambda: self.workbench.background.call(counted, show))

    def status(self) -> list[list[Part]]:
        return [[(f"{self._unexported:,} not exported", self.tab.palette.muted)]] if self._unexported else []
