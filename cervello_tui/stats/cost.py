"""What a reviewer's runs cost for each real finding, and how often they cite no real place."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cervello_tui.domain.reviewer import BUILTIN
from cervello_tui.stats.history import History, Record
from cervello_tui.stats.intervals import Rate, rate_json, ratio
from cervello_tui.stats.precision import share

#: Reviewers that run on this machine, and so cost time rather than money.
_LOCAL = ("ollama:", "check:", BUILTIN)


@dataclass(frozen=True)
class Cost:
    """Over the fully labelled runs."""

    unit: Literal["dollars", "seconds"]
    spent: float
    runs: int
    real: int
    per_true_positive: Rate | None

    def to_json(self) -> dict[str, object] | None:
        rate = rate_json(self.per_true_positive)
        return None if rate is None else {**rate, "unit": self.unit, "runs": self.runs, "real": self.real}


@dataclass(frozen=True)
class InvalidLocations:
    invalid: int
    claims: int
    rate: Rate | None


def cost(history: History, reviewer: str, shown: Sequence[Record]) -> Cost | None:
    """None where no fully labelled run has a known cost. A run that found nothing, or failed, was still paid for."""
    runs = history.runs_of.get(reviewer, [])
    local = reviewer.startswith(_LOCAL) and not any(run.dollars for run in runs)
    amounts = {run.id: run.seconds if local else run.dollars for run in runs}
    counted = {
        run.id: history.changes[run.checkpoint]
        for run in runs
        if amounts[run.id] is not None and not history.unlabelled.get((run.checkpoint, reviewer))
    }
    spent = defaultdict(list)
    for id, change in counted.items():
        spent[change].append(amounts[id] or 0.0)
    if not (total := math.fsum(amounts[id] or 0.0 for id in counted)):
        return None
    # A finding goes to the run that first raised it: later ones may have reused that answer for nothing.
    bought = [record for record in shown if record.run in counted]
    raised = Counter([counted[record.run or ""] for record in bought])
    real = Counter([counted[record.run or ""] for record in bought if record.verdict == "real"])
    each = ratio((math.fsum(paid), real[change], raised[change]) for change, paid in spent.items())
    return Cost("seconds" if local else "dollars", total, len(counted), real.total(), each)


def invalid_locations(history: History, reviewer: str) -> InvalidLocations:
    invalid, claims = Counter[str](), Counter[str]()
    for run in history.runs_of.get(reviewer, []):
        invalid[history.changes[run.checkpoint]] += run.invalid_location
        claims[history.changes[run.checkpoint]] += max(run.claims, run.invalid_location)
    return InvalidLocations(invalid.total(), claims.total(), share(invalid, claims))
