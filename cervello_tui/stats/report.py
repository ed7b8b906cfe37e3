"""The one calculation behind the Metrics tab and `cervello stats`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple

from cervello_tui.domain.finding import CATEGORIES
from cervello_tui.domain.label import Verdict, latest
from cervello_tui.domain.reviewer import MISSED, is_exploratory
from cervello_tui.stats.agreement import Agreement, agreements
from cervello_tui.stats.cost import Cost, InvalidLocations, cost, invalid_locations
from cervello_tui.stats.history import History, Record
from cervello_tui.stats.intervals import rate_json
from cervello_tui.stats.precision import Tally, tally
from cervello_tui.stats.recall import SEVERITY_ORDER, Defect, Recall, Yardstick, recall
from cervello_tui.stats.wording import wins

Breakdown = Literal["category", "severity"]
BREAKDOWNS: tuple[Breakdown, ...] = ("category", "severity")
_ORDERS: dict[Breakdown, Sequence[str]] = {"category": CATEGORIES, "severity": SEVERITY_ORDER}


@dataclass(frozen=True)
class Score:
    """Of a reviewer, or of one category or severity of its findings."""

    name: str
    tally: Tally
    recall: Recall

    def to_json(self) -> dict[str, object]:
        recall = {"recall": rate_json(self.recall.rate), "found": self.recall.found, "known": self.recall.known}
        return {"name": self.name} | self.tally.to_json() | recall


@dataclass(frozen=True)
class Reviewer(Score):
    #: The changes that count toward its recall, and its findings there that have no label yet.
    checked_changes: int
    unlabelled_there: int
    cost: Cost | None
    locations: InvalidLocations
    #: What its second pass rejected. None of it is in the precision or counts as found.
    refuted: Tally
    parts: dict[Breakdown, tuple[Score, ...]]

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {
            "exploratory": is_exploratory(self.name),
            "recall_changes": self.checked_changes,
            "cost_per_true_positive": self.cost and self.cost.to_json(),
            "claims": self.locations.claims,
            "invalid_location": self.locations.invalid,
            "invalid_location_rate": rate_json(self.locations.rate),
            "refuted": {name: value for name, value in self.refuted.to_json().items() if name != "noisy"},
            **{f"by_{name}": [part.to_json() for part in parts] for name, parts in self.parts.items()},
        }


class Disagreement(NamedTuple):
    """An alarm on which owners differ."""

    record: Record
    verdicts: dict[str, Verdict | None]

    def to_json(self) -> dict[str, object]:
        return {"id": self.record.id, "path": self.record.path, "line": self.record.start_line, "labels": self.verdicts}


@dataclass(frozen=True)
class Report:
    #: The most surely precise first.
    reviewers: tuple[Reviewer, ...]
    agreement: tuple[Agreement, ...]
    disagreements: tuple[Disagreement, ...]
    changes: int
    #: Defects that the owner marked.
    missed: int
    history: History = field(compare=False, repr=False)

    def to_json(self) -> dict[str, object]:
        return {
            "changes": self.changes,
            "missed": self.missed,
            "reviewers": [reviewer.to_json() for reviewer in self.reviewers],
            "agreement": [row.to_json() for row in self.agreement],
            "more_precise_than": wins({reviewer.name: reviewer.tally.precision for reviewer in self.reviewers}),
            "owner_disagreements": [dispute.to_json() for dispute in self.disagreements],
        }


def report(history: History) -> Report:
    yardstick = Yardstick(history)
    names = (history.raised.keys() | history.runs_of.keys()) - {MISSED}
    reviewers = sorted((_reviewer(history, yardstick, name) for name in names), key=_rank)
    missed = sum(history.verdicts[alarm] == "real" for alarm in history.raised.get(MISSED, ()))
    changes = len(set(history.changes.values()))
    return Report(tuple(reviewers), tuple(agreements(history)), disagreements(history), changes, missed, history)


def disagreements(history: History) -> tuple[Disagreement, ...]:
    found: dict[str, Disagreement] = {}
    for record in sorted(record for record in history.records if history.verdicts[record.alarm] == "unsure"):
        said = {by: label.label for by, label in sorted(latest(history.labels[record.alarm], "owner").items())}
        if len(set(said.values())) > 1:
            found.setdefault(record.alarm, Disagreement(record, said))
    return tuple(found.values())


def _rank(reviewer: Reviewer) -> tuple[float, int, str]:
    """By the interval's low end, so that one lucky finding does not lead the list."""
    precision = reviewer.tally.precision
    return -precision.low if precision else 1, -len(reviewer.tally.records), reviewer.name


def _reviewer(history: History, yardstick: Yardstick, name: str) -> Reviewer:
    shown = history.shown_by(name)
    checked = yardstick.checkpoints(name)
    defects = yardstick.defects(checked)
    there = set(checked)
    return Reviewer(
        name,
        tally(history, shown),
        recall(name, defects),
        checked_changes=len({history.changes[checkpoint] for checkpoint in checked}),
        unlabelled_there=sum(record.checkpoint in there for record in shown if not history.verdicts[record.alarm]),
        cost=cost(history, name, shown),
        locations=invalid_locations(history, name),
        refuted=tally(history, [record for record in history.raised.get(name, {}).values() if record.refuted]),
        parts={by: _parts(history, name, by, shown, defects) for by in BREAKDOWNS},
    )


def _parts(
    history: History, name: str, by: Breakdown, shown: Sequence[Record], defects: Sequence[Defect]
) -> tuple[Score, ...]:
    part_of = attrgetter(by)
    records, known = defaultdict(list), defaultdict(list)
    for record in shown:
        records[part_of(record)].append(record)
    for defect in defects:
        known[part_of(defect)].append(defect)
    present = [part for part in _ORDERS[by] if part in records or part in known]
    return tuple(Score(part, tally(history, records[part]), recall(name, known[part])) for part in present)
