"""95% intervals. numpy is loaded by the first bootstrap, so `wilson` costs nothing at start-up."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]

Z = 1.959963984540054
RESAMPLES = 2000
SEED = 20240229
#: The fewest clusters for which coverage has been checked.
ENOUGH_CLUSTERS = 10


class Rate(NamedTuple):
    """An estimate with its 95% interval. Only a `ratio` can have an infinite `high`."""

    value: float
    low: float
    high: float

    def above(self, other: "Rate") -> bool:
        """Whether the whole of this interval lies above the other."""
        return self.low > other.high

    def widened(self, low: float, high: float) -> "Rate":
        return Rate(self.value, min(self.low, low), max(self.high, high))


def rate_json(rate: Rate | None) -> dict[str, float | None] | None:
    """JSON has no infinity, so an open end is null."""
    return rate and {name: round(end, 9) if math.isfinite(end) else None for name, end in rate._asdict().items()}


def wilson(k: float, n: float) -> Rate | None:
    """`k` of `n` independent trials. None where there are none."""
    if not n:
        return None
    centre = (k + Z * Z / 2) / (n + Z * Z)
    reach = Z * math.sqrt(k * (n - k) / n + Z * Z / 4) / (n + Z * Z)
    return Rate(k / n, centre - reach if k else 0.0, centre + reach if k < n else 1.0)


def proportion(clusters: Iterable[tuple[float, float]]) -> Rate | None:
    """The pooled share from each cluster's (k, n): a bootstrap over the clusters, widened to Wilson's interval."""
    rows = [(k, n) for k, n in clusters if n]
    rate = wilson(sum(k for k, _ in rows), sum(n for _, n in rows))
    return rate and rate.widened(*Bootstrap(rows).interval(lambda k, n: k / n) or (rate.low, rate.high))


def ratio(clusters: Iterable[tuple[float, int, int]]) -> Rate | None:
    """An amount for each success, such as dollars for each real finding, from each cluster's (amount, k, n).

    The bootstrap is widened to what Wilson's interval for k of n allows. None where nothing succeeded.
    """
    rows = list(clusters)
    amount, n = math.fsum(row[0] for row in rows), sum(row[2] for row in rows)
    share = wilson(k := sum(row[1] for row in rows), n)
    if not share or not k:
        return None
    rate = Rate(amount / k, amount / (n * share.high), amount / (n * share.low))
    return rate.widened(*Bootstrap(rows).interval(lambda amount, k, _: amount / k) or (rate.low, rate.high))


class Bootstrap:
    """Seeded resamples of whole clusters, each a row of totals. The order of the rows makes no difference."""

    def __init__(self, rows: Iterable[tuple[float, ...]]) -> None:
        kinds = sorted(Counter(rows).items())
        self._clusters = sum(times for _, times in kinds)
        self._totals = _resample(kinds, self._clusters) if len(kinds) > 1 else None

    def interval(self, statistic: Callable[..., "Floats"]) -> tuple[float, float] | None:
        """The bounds for a function of the columns' totals. None where the clusters do not vary."""
        if self._totals is None:
            return None
        import numpy as np

        with np.errstate(divide="ignore", invalid="ignore"):
            values = statistic(*self._totals.T)
        values = np.sort(values[~np.isnan(values)])
        cut = int(tail(self._clusters) * len(values))
        return (float(values[cut]), float(values[-1 - cut])) if len(values) else None


def _resample(kinds: list[tuple[tuple[float, ...], int]], clusters: int) -> "Floats":
    import numpy as np

    rows = np.array([row for row, _ in kinds], dtype=float)
    times = np.array([times for _, times in kinds])
    random = np.random.default_rng(SEED)
    # Both branches draw from one distribution. Where many clusters are alike, drawing how many of each is quicker.
    if clusters > 10 * len(kinds):
        totals: Floats = random.multinomial(clusters, times / clusters, RESAMPLES) @ rows
        return totals
    rows = np.repeat(rows, times, axis=0)
    batches = 1 if clusters < 100 else 100
    shape = (RESAMPLES // batches, clusters)
    offsets = np.arange(shape[0])[:, None] * clusters
    picks = ((random.integers(clusters, size=shape) + offsets).ravel() for _ in range(batches))
    return np.concatenate([np.bincount(picked, minlength=picked.size).reshape(shape) @ rows for picked in picks])


def tail(clusters: int) -> float:
    """The share of resamples to cut from each end.

    A flat 2.5% is too narrow for few clusters: resamples vary less than samples do, and the spread is itself an
    estimate. The expanded percentile interval mends both, with sqrt(m / (m - 1)) and Student's t.
    """
    freedom = clusters - 1
    # The Cornish-Fisher series for t's 97.5% point.
    terms = (Z, (Z**3 + Z) / 4, (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96, (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384)
    t = sum(term / freedom**power for power, term in enumerate(terms))
    return math.erfc(t * math.sqrt(clusters / freedom / 2)) / 2
