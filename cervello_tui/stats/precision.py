"""Precision: real / (real + false positive), pooled over changes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat

from cervello_tui.domain.label import Verdict
from cervello_tui.stats.history import History, Record
from cervello_tui.stats.intervals import Rate, proportion, rate_json, widest

#: The false-positive share past which developers stop reading a reviewer.
NOISE_LIMIT = 0.10


@dataclass(frozen=True)
class Tally:
    """Some findings, by the owners' verdict."""

    real: int
    false_positive: int
    unsure: int
    unlabelled: int
    precision: Rate | None
    #: The changes that the precision rests on.
    changes: int
    records: Sequence[Record] = field(compare=False, repr=False)

    @property
    def counts(self) -> tuple[int, int, int, int]:
        return self.real, self.false_positive, self.unsure, self.unlabelled

    @property
    def decided(self) -> int:
        return self.real + self.false_positive

    @property
    def noisy(self) -> bool:
        """Whether the false-positive share is above the limit even at the interval's kindest end."""
        return self.precision is not None and self.precision.high < 1 - NOISE_LIMIT

    def to_json(self) -> dict[str, object]:
        counts = {name: getattr(self, name) for name in ("real", "false_positive", "unsure", "unlabelled", "changes")}
        return counts | {"precision": rate_json(self.precision), "noisy": self.noisy}


def clustered(counts: Counter[str], cluster_of: Mapping[str, str]) -> Counter[str]:
    """Counts by checkpoint, added up by cluster."""
    totals: dict[str, int] = defaultdict(int)
    for checkpoint, number in counts.items():
        totals[cluster_of[checkpoint]] += number
    return Counter(totals)


def share(history: History, hits: Counter[str], trials: Counter[str]) -> Rate | None:
    """A pooled rate, from counts by checkpoint."""
    joined = len(history.clusterings) > 1
    totals = [(clustered(hits, history.changes), clustered(trials, history.changes))] if joined else []
    return widest(
        proportion(zip(map(k.get, n, repeat(0)), n.values(), strict=True)) for k, n in [*totals, (hits, trials)]
    )


def tally(history: History, records: Sequence[Record]) -> Tally:
    places: dict[Verdict | None, list[str]] = defaultdict(list)
    for record in records:
        places[record.verdict].append(record.checkpoint)
    real, decided = Counter(places["real"]), Counter(places["real"] + places["false_positive"])
    counts = len(places["real"]), len(places["false_positive"]), len(places["unsure"]), len(places[None])
    return Tally(*counts, share(history, real, decided), len(set(map(history.changes.get, decided))), records)
