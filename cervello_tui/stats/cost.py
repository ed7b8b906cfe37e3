"""What a reviewer's runs cost for each real finding, and how often they cite no real place."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from cervello_tui.domain.reviewer import BUILTIN
from cervello_tui.stats.history import History, Record
from cervello_tui.stats.intervals import Rate, rate_json, ratio, widest
from cervello_tui.stats.precision import clustered, share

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
    paid: dict[str | None, tuple[str, float]] = {}
    waiting: set[str] = set()
    for run in sorted(runs, key=attrgetter("at", "id")):
        amount, key = run.seconds if local else run.dollars, (run.checkpoint, reviewer)
        # Where the credit for a run's findings is left out, its cost is too.
        if history.unlabelled.get(key) or not waiting.isdisjoint(history.repeats.get(key, ())):
            waiting.add(run.checkpoint)
        elif amount is not None:
            paid[run.id] = (run.checkpoint, amount)
    if not (total := math.fsum(amount for _, amount in paid.values())):
        return None
    # A finding goes to the run that first raised it: later ones may have reused that answer for nothing.
    bought = [record for record in shown if record.run in paid]
    raised = Counter([paid[record.run][0] for record in bought])
    real = Counter([paid[record.run][0] for record in bought if record.verdict == "real"])

    def each(cluster_of: Mapping[str, str]) -> Rate | None:
        spent = defaultdict(list)
        for checkpoint, amount in paid.values():
            spent[cluster_of[checkpoint]].append(amount)
        k, n = clustered(real, cluster_of), clustered(raised, cluster_of)
        return ratio((math.fsum(parts), k[cluster], n[cluster]) for cluster, parts in spent.items())

    return Cost(
        "seconds" if local else "dollars", total, len(paid), real.total(), widest(map(each, history.clusterings))
    )


def invalid_locations(history: History, reviewer: str) -> InvalidLocations:
    invalid, claims = Counter[str](), Counter[str]()
    for run in history.runs_of.get(reviewer, []):
        invalid[run.checkpoint] += run.invalid_location
        claims[run.checkpoint] += max(run.claims, run.invalid_location)
    return InvalidLocations(invalid.total(), claims.total(), share(history, invalid, claims))
