"""Precision: real / (real + false positive), pooled over changes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import repeat

from cervello_tui.domain.label import Verdict
from cervello_tui.stats.history import History, Record
from cervello_tui.stats.intervals import Rate, proportion, rate_json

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


def share(hits: Counter[str], trials: Counter[str]) -> Rate | None:
    """A pooled rate, from counts by change."""
    return proportion(zip(map(hits.get, trials, repeat(0)), trials.values(), strict=True))


def tally(history: History, records: Sequence[Record]) -> Tally:
    change_of = history.changes
    changes: dict[Verdict | None, list[str]] = defaultdict(list)
    for record in records:
        changes[record.verdict].append(change_of[record.checkpoint])
    real, decided = Counter(changes["real"]), Counter(changes["real"] + changes["false_positive"])
    precision = share(real, decided)
    counts = len(changes["real"]), len(changes["false_positive"]), len(changes["unsure"]), len(changes[None])
    return Tally(*counts, precision, len(decided), records)
