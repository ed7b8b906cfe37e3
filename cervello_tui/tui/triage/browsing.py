"""Choosing what is listed: filters, the queue across changes, and stored changes."""

from collections import Counter
from typing import NamedTuple

from cervello_tui.domain.clock import local_time
from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine import backlog, changes
from cervello_tui.tui.line_list import RowParts
from cervello_tui.tui.palette import PLAIN
from cervello_tui.tui.triage.detail import detail
from cervello_tui.tui.triage.member import Member
from cervello_tui.tui.triage.worklist import FACETS


class Choice(NamedTuple):
    facet: str
    value: str
    findings: int


class Browsing(Member):
    async def action_read_finding(self) -> None:
        shown = detail(self.finding, self.tab.palette, self.engine.owner, roomy=True)
        await self.workbench.read(f"{self.finding.severity} · {self.finding.category}", shown)

    async def action_filter(self) -> None:
        worklist, palette = self.tab.worklist, self.tab.palette
        choices = []
        for facet, value_of in FACETS.items():
            counts = Counter(map(value_of, worklist.all.values()))
            choices += [
                Choice(facet, value, counts[value]) for value in sorted({*counts, *worklist.filters.get(facet, ())})
            ]

        def row(choice: Choice, width: int) -> RowParts:
            tick = "✓ " if choice.value in worklist.filters.get(choice.facet, ()) else "  "
            left = [(tick, palette.green), (f"{choice.facet:<10}", palette.muted), (choice.value, PLAIN)]
            return left, [(f"{choice.findings:,} ", palette.muted)]

        def toggle(choice: Choice) -> None:
            if values := worklist.filters.pop(choice.facet, set()) ^ {choice.value}:
                worklist.filters[choice.facet] = values
            self._refilter()
            self.workbench.say(
                f"Press {self.workbench.key_of('back')} to clear the filters." if worklist.filters else ""
            )

        await self.workbench.choose("Add or remove a filter", choices, row, toggle)

    def action_hidden(self) -> None:
        self.tab.worklist.show_hidden = not self.tab.worklist.show_hidden
        self._refilter()
        bring_back = f"Press {self.workbench.key_of('confirm')} to keep one in view, or label it real."
        self.workbench.say(f"Hidden findings are listed. {bring_back}" if self.tab.worklist.show_hidden else "")

    def action_back(self) -> None:
        self.workbench.say()
        if self.tab.diff.search:
            self.tab.diff.search = None
            self.tab.diff.repaint()
        elif self.tab.worklist.filters:
            self.tab.worklist.filters.clear()
            self._refilter()
        elif self.tab.elsewhere:
            self.tab.crew.source.show_change(self.tab.checkpoint)
        elif self.tab.checkpoint is not self.tab.crew.reviews.launched:
            self.tab.crew.reviews.open_and_review(self.tab.opening.spec)

    def _refilter(self) -> None:
        worklist = self.tab.worklist
        worklist.apply_filters()
        self.tab.select(worklist.index or 0)
        self.tab.show_list()

    def action_queue(self) -> None:
        if not (ids := backlog.unlabelled_ids(self.engine)):
            pick = f"pick a model ({self.workbench.key_of('pick_models')})"
            reviewed = "" if self.tab.crew.picker.usable("model") else f"{pick} and "
            raise CervelloError(
                f"No stored finding is waiting for a label. For more, {reviewed}run `cervello review --last 10`, "
                "or `cervello import` a linter's results."
            )
        self.tab.show_findings(ids, "All unlabelled")

    async def action_pick_change(self) -> None:
        palette = self.tab.palette

        def row(change: backlog.StoredChange, width: int) -> RowParts:
            left = f"{change.unlabelled:,} of {change.findings:,} unlabelled " if change.findings else "no findings "
            when = (f"{local_time(change.at)}  ", palette.muted)
            return [when, (change.title, PLAIN)], [(f" {left}", palette.orange if change.unlabelled else palette.muted)]

        def show(change: backlog.StoredChange) -> None:
            self.tab.crew.reviews.open_stored(changes.stored(self.engine, change.id))

        await self.workbench.choose("Stored changes", backlog.stored_changes(self.engine), row, show)
