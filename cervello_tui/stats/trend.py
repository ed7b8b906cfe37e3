"""Precision over time, in a moving window."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cervello_tui.domain.label import FIRST_DATE
from cervello_tui.stats.history import History, Record
from cervello_tui.stats.intervals import Rate
from cervello_tui.stats.precision import tally

_POINTS = 32
_LEAST_WINDOW = 50


class Point(NamedTuple):
    at: int
    precision: Rate


class Trend(NamedTuple):
    #: Evenly spaced by findings, not by days, so that a quiet month leaves no gap.
    points: tuple[Point, ...]
    #: How many findings a point looks back over, at most.
    window: int
    findings: int


def trend(history: History, records: Sequence[Record]) -> Trend:
    """Over the decided findings that have a date, in the order that they were raised, then labelled."""
    decided = (record for record in records if record.verdict in ("real", "false_positive"))
    timed = ((history.raised_at(one) or one.labelled_at, one.labelled_at, one.id, one) for one in decided)
    dated = sorted(row for row in timed if row[0] >= FIRST_DATE)
    ordered = [row[-1] for row in dated]
    window = max(_LEAST_WINDOW, len(dated) // 8)
    points = []
    for end in sorted({math.ceil(len(dated) * step / _POINTS) for step in range(1, _POINTS + 1)} - {0}):
        if precision := tally(history, ordered[max(0, end - window) : end]).precision:
            points.append(Point(dated[end - 1][0], precision))
    return Trend(tuple(points), window, len(dated))
