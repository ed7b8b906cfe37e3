"""Recall of known defects, on the changes where something other than the reviewer says what there was to find."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cervello_tui.domain.finding import SEVERITIES
from cervello_tui.domain.reviewer import BUILTIN, MISSED
from cervello_tui.stats.defects import known_defects
from cervello_tui.stats.history import UNRATED, History, Record
from cervello_tui.stats.intervals import Rate, proportion

SEVERITY_ORDER = (*SEVERITIES, UNRATED)


class Defect(NamedTuple):
    change: str
    #: One category and severity for every reviewer, so that their recalls have the same denominators.
    category: str
    severity: str
    #: The reviewers that showed it.
    finders: frozenset[str]


@dataclass(frozen=True)
class Recall:
    found: int
    known: int
    rate: Rate | None


def recall(reviewer: str, defects: Sequence[Defect]) -> Recall:
    known = Counter([defect.change for defect in defects])
    found = Counter([defect.change for defect in defects if reviewer in defect.finders])
    return Recall(found.total(), len(defects), proportion((found.get(change, 0), n) for change, n in known.items()))


class Yardstick:
    """What each reviewer is held against."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._defects: list[Defect] = []
        self._defects_on: dict[str, list[int]] = defaultdict(list)
        self._checked = set(history.read)
        for number, records in enumerate(known_defects(history)):
            self._defects.append(_defect(history, records))
            for record in records:
                self._defects_on[record.checkpoint].append(number)
                if record.reviewer == MISSED:
                    self._checked.add(record.checkpoint)
        self._fully_labelled: dict[str, set[str]] = defaultdict(set)
        for (checkpoint, reviewer), unlabelled in history.unlabelled.items():
            if not unlabelled and reviewer != MISSED and not reviewer.startswith(BUILTIN):
                self._fully_labelled[checkpoint].add(reviewer)
        self._reviewed: dict[str, set[str]] = defaultdict(set)
        for run in history.runs:
            if run.outcome == "complete":
                self._reviewed[run.reviewer].add(run.checkpoint)
        for record in history.records:
            # A minimal label file names no runs: a finding is all that shows where its reviewer has been.
            if record.run is None:
                self._reviewed[record.reviewer].add(record.checkpoint)

    def checkpoints(self, reviewer: str) -> list[str]:
        """Those that it reviewed to the end, and that the owner or a second reviewer has checked."""
        return [
            checkpoint
            for checkpoint in self._reviewed[reviewer]
            if checkpoint in self._checked or self._fully_labelled[checkpoint] - {reviewer}
        ]

    def defects(self, checkpoints: Sequence[str]) -> list[Defect]:
        numbers = set[int]().union(*(self._defects_on[checkpoint] for checkpoint in checkpoints))
        return [self._defects[number] for number in numbers]


def _defect(history: History, records: list[Record]) -> Defect:
    first = records[0]
    category, severity = first.category, first.severity
    if len(records) > 1:
        first = min(records, key=lambda record: (record.category == "other", record.id))
        category, severity = first.category, min((record.severity for record in records), key=SEVERITY_ORDER.index)
    finders = frozenset([record.reviewer for record in records if not record.refuted])
    return Defect(history.changes[first.checkpoint], category, severity, finders)
