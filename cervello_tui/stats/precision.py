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
    rates = [_pooled(hits, trials)]
    if len(history.clusterings) > 1:
        rates.insert(0, _pooled(clustered(hits, history.changes), clustered(trials, history.changes)))
    return widest(rates)


def _pooled(hits: Counter[str], trials: Counter[str]) -> Rate | None:
    hits_of_each = map(hits.get, trials, repeat(0))
    return proportion(zip(hits_of_each, trials.values(), strict=True))


def tally(history: History, records: Sequence[Record]) -> Tally:
    checkpoints: dict[Verdict | None, list[str]] = defaultdict(list)
    for record in records:
        checkpoints[record.verdict].append(record.checkpoint)
    real, false_positive = checkpoints["real"], checkpoints["false_positive"]
    decided = Counter(real + false_positive)
    return Tally(
        real=len(real),
        false_positive=len(false_positive),
        unsure=len(checkpoints["unsure"]),
        unlabelled=len(checkpoints[None]),
        precision=share(history, Counter(real), decided),
        changes=len(set(map(history.changes.get, decided))),
        records=records,
    )
