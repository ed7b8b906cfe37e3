"""What the Metrics tab shows, and where its cursor is."""

from dataclasses import dataclass, field
from typing import Literal

from cervello_tui.domain.label import VERDICTS
from cervello_tui.stats.agreement import Agreement, Cell, Table
from cervello_tui.stats.history import Breakdown
from cervello_tui.stats.report import Report, Reviewer, Score
from cervello_tui.stats.trend import Trend

Pane = Literal["reviewers", "parts", "trend", "agreement"]
PANES: tuple[Pane, ...] = ("reviewers", "parts", "trend", "agreement")


@dataclass(frozen=True)
class Detail:
    """Of one reviewer. It is worked out when that reviewer is selected."""

    parts: dict[Breakdown, tuple[Score, ...]]
    trend: Trend


@dataclass
class View:
    """Selections go by name, so that they stay put when a new label reorders the rows."""

    report: Report | None = None
    scope: str = ""
    details: dict[str, Detail] = field(default_factory=dict)
    focus: Pane = "reviewers"
    #: Where only one pane fits under the reviewers, the one that was last focused.
    lower: Pane | None = None
    by: Breakdown = "category"
    assisted: bool = False
    reviewer_name: str = ""
    part_name: str = ""
    labeler_key: tuple[str, bool] = ("", False)
    cell: Cell = ("real", "real")

    @property
    def reviewers(self) -> tuple[Reviewer, ...]:
        return self.report.reviewers if self.report else ()

    @property
    def reviewer(self) -> Reviewer | None:
        named = (one for one in self.reviewers if one.name == self.reviewer_name)
        return next(named, next(iter(self.reviewers), None))

    @property
    def detail(self) -> Detail | None:
        return self.details.get(self.reviewer.name) if self.reviewer else None

    @property
    def parts(self) -> tuple[Score, ...]:
        return self.detail.parts[self.by] if self.detail else ()

    @property
    def part(self) -> Score | None:
        return next((one for one in self.parts if one.name == self.part_name), next(iter(self.parts), None))

    @property
    def labelers(self) -> tuple[Agreement, ...]:
        return self.report.agreement if self.report else ()

    @property
    def labeler(self) -> Agreement | None:
        named = (one for one in self.labelers if (one.labeler, one.own) == self.labeler_key)
        return next(named, next(iter(self.labelers), None))

    @property
    def table(self) -> Table | None:
        row = self.labeler
        return (row.assisted if self.assisted else row.blind) if row else None

    def focus_on(self, pane: Pane) -> None:
        self.focus = pane
        if pane != "reviewers":
            self.lower = pane

    def move(self, down: int, right: int = 0) -> None:
        if self.focus == "agreement":
            owner, model = (VERDICTS.index(verdict) for verdict in self.cell)
            self.cell = (VERDICTS[_within(owner + down, 3)], VERDICTS[_within(model + right, 3)])
        elif self.focus == "parts" and self.part:
            self.part_name = self.parts[_within(self.parts.index(self.part) + down, len(self.parts))].name
        elif self.reviewer:
            index = self.reviewers.index(self.reviewer) + down
            self.reviewer_name = self.reviewers[_within(index, len(self.reviewers))].name

    def next_labeler(self, step: int) -> None:
        if self.labeler:
            chosen = self.labelers[(self.labelers.index(self.labeler) + step) % len(self.labelers)]
            self.labeler_key = (chosen.labeler, chosen.own)


def _within(index: int, length: int) -> int:
    return max(0, min(index, length - 1))
