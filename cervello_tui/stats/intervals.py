"""95% intervals. numpy is loaded by the first bootstrap, so `wilson` costs nothing at start-up."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]

Z = 1.959963984540054
RESAMPLES = 2000
SEED = 20240229
#: The fewest clusters for which coverage has been checked.
ENOUGH_CLUSTERS = 10
#: How alike the trials of one cluster are taken to be, and how many sightings of the rarer outcome that is worth.
_ASSUMED_CORRELATION, _ASSUMED_WEIGHT = 0.3, 5
#: From this many clusters on, if none holds more than this share of a column's variance, resampled totals are normal.
_MANY, _DOMINANT = 400, 0.05
#: Draws to a batch: few enough to stay in the processor's cache.
_BATCH = 16_000


class Rate(NamedTuple):
    """An estimate with its 95% interval. Only a `ratio` can have an infinite `high`."""

    value: float
    low: float
    high: float

    def above(self, other: "Rate") -> bool:
        """Whether the whole of this interval lies above the other."""
        return self.low > other.high

    def widened(self, bounds: tuple[float, float] | None) -> "Rate":
        return Rate(self.value, min(self.low, bounds[0]), max(self.high, bounds[1])) if bounds else self


def rate_json(rate: Rate | None) -> dict[str, float | None] | None:
    """JSON has no infinity, so an open end is null."""
    return rate and {name: round(end, 9) if math.isfinite(end) else None for name, end in rate._asdict().items()}


def widest(rates: Iterable[Rate | None]) -> Rate | None:
    """The outer bounds of several intervals for one estimate."""
    first, *others = rates
    if first:
        for other in filter(None, others):
            first = first.widened((other.low, other.high))
    return first


def wilson(k: float, n: float) -> Rate | None:
    """`k` of `n` independent trials. None where there are none."""
    if not n:
        return None
    centre = (k + Z * Z / 2) / (n + Z * Z)
    reach = Z * math.sqrt(k * (n - k) / n + Z * Z / 4) / (n + Z * Z)
    return Rate(k / n, centre - reach if k else 0.0, centre + reach if k < n else 1.0)


def clustered_wilson(clusters: Iterable[tuple[float, float]]) -> Rate | None:
    """Wilson's interval from each cluster's (k, n), for as many independent trials as the clusters are worth.

    A bootstrap cannot see the bad change that the sample lacks. So while one outcome is rare, the design effect
    leans on an assumed likeness within clusters; as that outcome is seen more often, the measured one takes over.
    """
    kinds = [(row, times) for row, times in Counter(clusters).items() if row[1]]
    hits, trials = (sum(times * row[column] for row, times in kinds) for column in range(2))
    count = sum(times for _, times in kinds)
    if count < 2:
        return wilson(hits, trials)
    share, rarer = hits / trials, min(hits, trials - hits)
    spread = math.fsum(times * (k - share * n) ** 2 for (k, n), times in kinds) * count / (count - 1)
    measured = spread / (hits * (1 - share)) if rarer else 0
    assumed = 1 + _ASSUMED_CORRELATION * (sum(times * n * n for (_, n), times in kinds) / trials - 1)
    effect = max(1, (rarer * measured + _ASSUMED_WEIGHT * assumed) / (rarer + _ASSUMED_WEIGHT))
    rate = wilson(hits / effect, trials / effect)
    return rate and rate._replace(value=share)


def proportion(clusters: Iterable[tuple[float, float]]) -> Rate | None:
    """The pooled share from each cluster's (k, n): a bootstrap over the clusters, widened to Wilson's interval."""
    rows = Counter(filter(itemgetter(1), clusters))
    rate = clustered_wilson(rows)
    if not rate or not (bounds := Bootstrap(rows).interval(lambda k, n: (k / n).clip(0, 1))):
        return rate
    # Resamples that miss every success give 0%, which one success rules out. The same goes for 100%.
    low = bounds[0] or cautious_low(rate.value, rows.total())
    high = bounds[1] if bounds[1] < 1 else 1 - cautious_low(1 - rate.value, rows.total())
    return rate.widened((low, high))


def cautious_low(share: float, clusters: int) -> float:
    """Wilson's lower end, corrected for continuity, if each cluster were worth a single trial."""
    hits = share * clusters
    rate = wilson(hits - min(0.5, hits / 2), clusters)
    return rate.low if rate else 0.0


def ratio(clusters: Iterable[tuple[float, float, float]]) -> Rate | None:
    """An amount for each success, such as dollars for each real finding, from each cluster's (amount, k, n).

    The bootstrap is widened to what Wilson's interval for k of n allows. None where nothing succeeded.
    """
    rows = list(clusters)
    amount, hits, trials = (math.fsum(row[column] for row in rows) for column in range(3))
    share = clustered_wilson([(k, n) for _, k, n in rows])
    if not share or not hits:
        return None
    rate = Rate(amount / hits, amount / (trials * share.high), amount / (trials * share.low))
    return rate.widened(Bootstrap(rows).interval(lambda amount, k, _: amount / k))


class Bootstrap:
    """Seeded resamples of whole clusters, each a row of totals. The order of the rows makes no difference."""

    def __init__(self, rows: Iterable[tuple[float, ...]]) -> None:
        kinds = sorted(Counter(rows).items())
        self._clusters = sum(times for _, times in kinds)
        self._totals = _resample(kinds, self._clusters) if len(kinds) > 1 else None

    def interval(self, statistic: Callable[..., Any]) -> tuple[float, float] | None:
        """The bounds for a function of the columns' totals. None where the clusters do not vary."""
        if self._totals is None:
            return None
        import numpy as np

        with np.errstate(divide="ignore", invalid="ignore"):
            values = statistic(*self._totals.T)
        values = np.sort(values[~np.isnan(values)])
        cut = int(tail(max(self._clusters, ENOUGH_CLUSTERS)) * len(values))
        return (float(values[cut]), float(values[-1 - cut])) if len(values) else None


def _resample(kinds: list[tuple[tuple[float, ...], int]], clusters: int) -> "Floats":
    import numpy as np

    rows = np.array([row for row, _ in kinds], dtype=float)
    times = np.array([times for _, times in kinds])
    random = np.random.default_rng(SEED)
    if clusters >= _MANY:
        deviations = rows - times @ rows / clusters
        covariance = deviations.T * times @ deviations
        if (deviations**2 <= _DOMINANT * covariance.diagonal()).all():
            return random.multivariate_normal(times @ rows, covariance, RESAMPLES, check_valid="ignore")
    # Both branches draw from one distribution. Where many clusters are alike, drawing how many of each is quicker.
    if clusters > 10 * len(kinds):
        totals: Floats = random.multinomial(clusters, times / clusters, RESAMPLES) @ rows
        return totals
    rows = np.repeat(rows, times, axis=0)
    shape = (min(RESAMPLES, max(1, _BATCH // clusters)), clusters)
    offsets = np.arange(shape[0])[:, None] * clusters
    picks = ((random.integers(clusters, size=shape) + offsets).ravel() for _ in range(0, RESAMPLES, shape[0]))
    batches = [np.bincount(picked, minlength=picked.size).reshape(shape) @ rows for picked in picks]
    return np.concatenate(batches)[:RESAMPLES]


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
