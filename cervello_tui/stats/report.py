"""The one calculation behind the Metrics tab and `cervello stats`."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from cervello_tui.domain.label import Verdict, latest
from cervello_tui.domain.reviewer import MISSED, is_exploratory
from cervello_tui.stats.agreement import Agreement, agreements
from cervello_tui.stats.cost import Cost, InvalidLocations, cost, invalid_locations
from cervello_tui.stats.history import PARTS, Breakdown, History, Record
from cervello_tui.stats.intervals import rate_json
from cervello_tui.stats.precision import Tally, tally
from cervello_tui.stats.recall import Recall, Yardstick
from cervello_tui.stats.wording import wins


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
    #: Works out a breakdown when it is first asked for.
    parts: Callable[[Breakdown], tuple[Score, ...]] = field(compare=False, repr=False)

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {
            "exploratory": is_exploratory(self.name),
            "recall_changes": self.checked_changes,
            "cost_per_true_positive": self.cost and self.cost.to_json(),
            "claims": self.locations.claims,
            "invalid_location": self.locations.invalid,
            "invalid_location_rate": rate_json(self.locations.rate),
            "refuted": {name: value for name, value in self.refuted.to_json().items() if name != "noisy"},
            **{f"by_{name}": [part.to_json() for part in self.parts(name)] for name in PARTS},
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
    missed = sum(record.verdict == "real" for record in history.shown_by(MISSED))
    changes = len(set(history.changes.values()))
    return Report(tuple(reviewers), tuple(agreements(history)), disagreements(history), changes, missed, history)


def disagreements(history: History) -> tuple[Disagreement, ...]:
    found: dict[str, Disagreement] = {}
    for record in sorted((record for record in history.records if record.verdict == "unsure"), key=attrgetter("id")):
        said = {by: label.label for by, label in sorted(latest(record.said.log, "owner").items())}
        if len(set(said.values())) > 1:
            found.setdefault(record.alarm, Disagreement(record, said))
    return tuple(found.values())


def _rank(reviewer: Reviewer) -> tuple[float, int, str]:
    """By the interval's low end, so that one lucky finding does not lead the list."""
    precision = reviewer.tally.precision
    return -precision.low if precision else 1, -len(reviewer.tally.records), reviewer.name


def _reviewer(history: History, yardstick: Yardstick, name: str) -> Reviewer:
    shown, checked = history.shown_by(name), yardstick.checkpoints(name)
    found, known = yardstick.shown_by(name), yardstick.defects_on(checked)

    @cache
    def parts(by: Breakdown) -> tuple[Score, ...]:
        records = defaultdict(list)
        for record in shown:
            records[getattr(record, by)].append(record)
        scores = (
            Score(part, tally(history, records[part]), yardstick.recall(found, known & yardstick.in_part(by, part)))
            for part in PARTS[by]
        )
        return tuple(score for score in scores if score.tally.records or score.recall.known)

    overall = tally(history, shown)
    unlabelled = [record for record in shown if not record.verdict] if overall.unlabelled else []
    return Reviewer(
        name,
        overall,
        yardstick.recall(found, known),
        checked_changes=len({history.changes[checkpoint] for checkpoint in checked}),
        unlabelled_there=sum(record.checkpoint in checked for record in unlabelled),
        cost=cost(history, name, shown),
        locations=invalid_locations(history, name),
        refuted=tally(history, [record for record in history.raised.get(name, {}).values() if record.refuted]),
        parts=parts,
    )
