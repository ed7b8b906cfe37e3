"""The owner's decisions, and undoing them. Each is committed before the screen shows it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import CATEGORIES, Finding, Location
from cervello_tui.domain.label import Verdict, spoken
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.engine import labelling
from cervello_tui.tui.triage import rows
from cervello_tui.tui.triage.member import Member
from cervello_tui.tui.triage.worklist import key_of

if TYPE_CHECKING:
    from cervello_tui.tui.triage.tab import TriageTab


class Undo(NamedTuple):
    what: str
    #: Returns the finding as it then is, if it was about one.
    run: Callable[[], Finding | None]
    about: Finding | None = None


class Deciding(Member):
    def __init__(self, tab: "TriageTab") -> None:
        super().__init__(tab)
        self._undos: list[Undo] = []
        self._last_labelled: Finding | None = None

    def uncovered(self, finding: Finding) -> Finding:
        """Before the detail pane shows a finding's pre-labels, have the store record that."""
        unseen = finding.prelabels.keys() - finding.shown_to(self.engine.owner)
        if unseen and (self.tab.assisted or labelling.own_label(self.engine, finding)):
            finding = self._took(labelling.reveal(self.engine, finding))
        return finding

    def action_label_real(self) -> None:
        self._label("real")

    def action_label_false_positive(self) -> None:
        self._label("false_positive")

    def action_label_unsure(self) -> None:
        self._label("unsure")

    def action_clear_label(self) -> None:
        self._set_label(self.finding, None)
        self.tab.show_selected(move=False)

    def _label(self, verdict: Verdict) -> None:
        before = labelling.own_label(self.engine, self.finding)
        finding = self._last_labelled = self._set_label(self.finding, verdict)
        following = self.tab.worklist.next_unlabelled()
        remarks = [] if before in (None, verdict) else [f"was {spoken(before)}"]
        if following is None:
            remarks.append("all labelled")
        self.workbench.say(*rows.decided(finding, verdict, ", ".join(remarks), self.tab.palette, self.tab.size.width))
        self.tab.crew.prelabeler.also(finding)
        if following is None:
            self.tab.show_selected(move=False)
            self.tab.crew.prelabeler.nudge()
        else:
            self.tab.select(following)

    def _set_label(self, finding: Finding, verdict: Verdict | None) -> Finding:
        before = labelling.own_label(self.engine, finding)
        labelled = labelling.label(self.engine, finding, verdict, reveal_after=verdict is not None)
        self._undos.append(Undo(spoken(verdict), partial(labelling.label, self.engine, finding, before), finding))
        self.tab.crew.source.count_unexported()
        return self._took(labelled)

    def action_undo(self) -> None:
        if not self._undos:
            raise CervelloError("There is nothing to undo.")
        if (about := self._undos[-1].about) and key_of(about) not in self.tab.worklist.all:
            # Nothing is undone out of sight.
            self.tab.show_findings([about.id], "To undo")
            keys = self.workbench.key_of("undo"), self.workbench.key_of("back")
            self.workbench.say(
                "Your last decision was on this finding. Press {} again to undo it, or {} to go back.".format(*keys)
            )
            return
        finding = self._undos[-1].run()
        undone = self._undos.pop()
        self.workbench.say(f"Undid {undone.what}" + (f": {finding.title}" if finding else "."))
        if finding and finding.reviewer == MISSED and not finding.label:
            self.tab.crew.source.reload()
        elif finding:
            self._took(finding)
            self.tab.worklist.select(key_of(finding))
            self.tab.show_selected()
            self.tab.show_list()

    async def action_note(self) -> None:
        await self._note(self.finding)

    async def action_note_last(self) -> None:
        if not self._last_labelled:
            raise CervelloError("You have not labelled a finding yet.")
        await self._note(labelling.refreshed(self.engine, self._last_labelled))

    async def _note(self, finding: Finding) -> None:
        def write(text: str) -> None:
            self._took(labelling.mark(self.engine, finding, "note", text.strip()))
            self._undos.append(
                Undo("the note", partial(labelling.mark, self.engine, finding, "note", finding.note), finding)
            )
            self.tab.show_selected(move=False)

        await self.workbench.ask(f"Note on: {finding.title}", write, finding.note)

    def action_dismiss(self) -> None:
        self._toggle("dismiss", "Dismissed")

    def action_confirm(self) -> None:
        self._toggle("confirm", "Confirmed")

    def _toggle(self, verb: Literal["confirm", "dismiss"], done: str) -> None:
        finding = self.finding
        before: Literal["confirm", "dismiss", "restore"] = "restore"
        if finding.verb:
            before = "dismiss" if finding.verb.kind == "dismiss" else "confirm"
        changed = self._took(labelling.mark(self.engine, finding, "restore" if before == verb else verb))
        self._undos.append(Undo(verb, partial(labelling.mark, self.engine, finding, before), finding))
        self.workbench.say(f"{f'No longer {done.lower()}' if before == verb else done}: {finding.title}")
        if changed.hidden:
            self.tab.worklist.apply_filters()
            self.tab.show_list()
        self.tab.show_selected(move=changed.hidden)

    async def action_missed(self) -> None:
        checkpoint, location = self._shown_change(), self.tab.diff.location
        if location is None:
            raise CervelloError("There is no line to mark.")

        question = f"Missed at line {location.start_line}: what is wrong? (or `security: what is wrong`)"
        await self.workbench.ask(question, partial(self._missed, checkpoint, location))

    def _missed(self, checkpoint: Checkpoint, location: Location, answer: str) -> None:
        lead, _, rest = answer.partition(":")
        named = [category for category in CATEGORIES if category == "_".join(lead.lower().split())]
        title, category = (rest, named[0]) if named else (answer, "other")
        finding = labelling.missed(self.engine, checkpoint, location, title, category)
        self._undos.append(Undo("the missed defect", partial(labelling.label, self.engine, finding, None), finding))
        self.tab.crew.source.reload()
        self.workbench.say(f"Marked a missed defect at {location}. This change now counts toward recall.")

    def action_fully_read(self) -> None:
        checkpoint = self._shown_change()
        was = labelling.is_read(self.engine, checkpoint)
        labelling.mark_read(self.engine, checkpoint, not was)
        self._undos.append(Undo("the mark on the change", partial(labelling.mark_read, self.engine, checkpoint, was)))
        self.workbench.say(
            "No longer marked fully read." if was else "Marked fully read. This change now counts toward recall."
        )

    def action_assisted(self) -> None:
        self.tab.assisted = not self.tab.assisted
        self.workbench.say(
            "Assisted: pre-labels show before you label. Those labels are counted apart from blind ones."
            if self.tab.assisted
            else "Blind: pre-labels show after you label."
        )
        self.tab.show_selected(move=False)

    def _shown_change(self) -> Checkpoint:
        if checkpoint := self.tab.diff.checkpoint:
            return checkpoint
        raise CervelloError("The code of this change is not stored here.")

    def _took(self, finding: Finding) -> Finding:
        """Show new labels and marks on every listed finding of that alarm."""
        worklist = self.tab.worklist
        for key in worklist.by_alarm.get(finding.alarm, ()):
            worklist.update(replace(worklist.all[key], labels=finding.labels, marks=finding.marks))
        self.tab.show_list()
        return finding
