"""Recall of known defects, on the changes where something other than the reviewer says what there was to find."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from cervello_tui.domain.reviewer import BUILTIN, MISSED
from cervello_tui.stats.defects import known_defects
from cervello_tui.stats.history import PARTS, Breakdown, History, Record
from cervello_tui.stats.intervals import Rate, proportion, widest

#: A choice among all the known defects.
Chosen = NDArray[np.bool_]


@dataclass(frozen=True)
class Recall:
    found: int
    known: int
    rate: Rate | None


class Yardstick:
    """What each reviewer is held against."""

    def __init__(self, history: History) -> None:
        defects = known_defects(history)
        self._defects_on: dict[str, list[int]] = defaultdict(list)
        self._shown_by: dict[str, list[int]] = defaultdict(list)
        for number, records in enumerate(defects):
            for record in records:
                self._defects_on[record.checkpoint].append(number)
                if not record.refuted:
                    self._shown_by[record.reviewer].append(number)
        typical = [records[0] if len(records) == 1 else _typical(records) for records in defects]
        self._count = len(defects)
        self._clusterings = [
            _indexes([cluster_of[record.checkpoint] for record in typical], sorted(history.changes))
            for cluster_of in history.clusterings
        ]
        self._part = {by: _indexes([getattr(record, by) for record in typical], PARTS[by]) for by in PARTS}
        self._checked, self._fully_labelled = _checked(history), _fully_labelled(history)
        self._reviewed = _reviewed(history)

    def checkpoints(self, reviewer: str) -> set[str]:
        """Those that it reviewed to the end, and that the owner or a second reviewer has checked."""
        return {
            checkpoint
            for checkpoint in self._reviewed[reviewer]
            if checkpoint in self._checked or self._fully_labelled[checkpoint] - {reviewer}
        }

    def defects_on(self, checkpoints: Iterable[str]) -> Chosen:
        return self._chosen(chain.from_iterable(self._defects_on[checkpoint] for checkpoint in checkpoints))

    def shown_by(self, reviewer: str) -> Chosen:
        return self._chosen(self._shown_by[reviewer])

    def in_part(self, by: Breakdown, part: str) -> Chosen:
        chosen: Chosen = self._part[by] == PARTS[by].index(part)
        return chosen

    def recall(self, shown: Chosen, known: Chosen) -> Recall:
        def rate(cluster: NDArray[np.int_]) -> Rate | None:
            trials = np.bincount(cluster[known])
            hits = np.bincount(cluster[shown & known], minlength=len(trials))
            return proportion(zip(hits.tolist(), trials.tolist(), strict=True))

        return Recall(int((shown & known).sum()), int(known.sum()), widest(map(rate, self._clusterings)))

    def _chosen(self, numbers: Iterable[int]) -> Chosen:
        chosen = np.zeros(self._count, dtype=bool)
        chosen[np.fromiter(numbers, int)] = True
        return chosen


def _indexes(names: Sequence[str], order: Sequence[str]) -> NDArray[np.int_]:
    index = {name: number for number, name in enumerate(order)}
    return np.fromiter(map(index.__getitem__, names), int)


def _typical(records: list[Record]) -> Record:
    """One category and severity for a defect, so that every reviewer's recall has the same denominators."""
    first = min(records, key=lambda record: (record.category == "other", record.id))
    return replace(first, severity=min((record.severity for record in records), key=PARTS["severity"].index))


def _checked(history: History) -> set[str]:
    """Where the owner has looked for themselves."""
    misses = (record for record in history.records if record.reviewer == MISSED and record.verdict == "real")
    return {*history.read, *(record.checkpoint for record in misses)}


def _fully_labelled(history: History) -> dict[str, set[str]]:
    """By checkpoint, the reviewers that can serve as a second one there."""
    reviewers = defaultdict(set)
    for (checkpoint, reviewer), unlabelled in history.unlabelled.items():
        if not unlabelled and reviewer != MISSED and not reviewer.startswith(BUILTIN):
            reviewers[checkpoint].add(reviewer)
    return reviewers


def _reviewed(history: History) -> dict[str, set[str]]:
    checkpoints = defaultdict(set)
    for run in history.runs:
        if run.outcome == "complete":
            checkpoints[run.reviewer].add(run.checkpoint)
    for record in history.records:
        # A minimal label file names no runs: a finding is all that shows where its reviewer has been.
        if record.run is None:
            checkpoints[record.reviewer].add(record.checkpoint)
    return checkpoints
