"""A configuration's graded runs, pooled into rates. Every interval is resampled by case."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cervello_tui.domain.evaluation import Attempt, Case
from cervello_tui.domain.spend import Usage
from cervello_tui.evaluation.chance import Lines, expected_hits
from cervello_tui.evaluation.grading import Grade, grade
from cervello_tui.stats.intervals import Bootstrap, Rate, Z, cautious_low, proportion, ratio


@dataclass(frozen=True)
class GradedRun:
    attempt: Attempt
    case: Case
    grade: Grade
    #: The hits to expect of as many findings placed at random.
    chance: float

    @property
    def findings(self) -> int:
        return len(self.grade.hits) + len(self.grade.noise)


def graded(attempt: Attempt, case: Case, lines: Lines, *, verified_only: bool = False) -> GradedRun:
    """A failed run shows its owner nothing, and neither does a refuted finding."""
    claims = [
        claim
        for claim in attempt.claims
        if attempt.outcome != "failed"
        and not claim.refutation
        and (claim.status == "verified_defect" or not verified_only)
    ]
    return GradedRun(attempt, case, grade(case.defects, claims), expected_hits(case.defects, claims, lines))


class Measure(NamedTuple):
    """`k` of `n`, pooled over runs."""

    rate: Rate | None
    k: float
    n: int


@dataclass(frozen=True)
class Quality:
    precision: Measure
    recall: Measure
    chance_precision: Measure
    chance_recall: Measure
    #: These two count complete runs only: silence after a failure is not a clean review.
    false_positives_per_case: Measure
    control_alarms: Measure
    invalid_locations: Measure


@dataclass(frozen=True)
class Cost:
    total: Usage
    #: Over complete runs, in seconds.
    p50: float | None
    p95: float | None
    dollars_per_true_positive: Rate | None
    seconds_per_true_positive: Rate | None


def quality(runs: Sequence[GradedRun]) -> Quality:
    complete = [run for run in runs if run.attempt.outcome == "complete"]
    controls = [run for run in complete if not run.case.defects]
    return Quality(
        _measure(runs, lambda run: (len(run.grade.hits), run.findings)),
        _measure(runs, lambda run: (len(run.grade.hits), len(run.case.defects))),
        _measure(runs, lambda run: (run.chance, run.findings)),
        _measure(runs, lambda run: (run.chance, len(run.case.defects))),
        _measure(complete, lambda run: (len(run.grade.noise), 1), _mean_count),
        _measure(controls, lambda run: (bool(run.grade.noise), 1)),
        _measure(runs, lambda run: (run.attempt.invalid_location, max(run.attempt.made, run.attempt.invalid_location))),
    )


def cost(runs: Sequence[GradedRun]) -> Cost:
    def per_hit(amount: Callable[[Usage], float]) -> Rate | None:
        rows = _by_case(runs, lambda run: (amount(run.attempt.usage), len(run.grade.hits), run.findings))
        return ratio((paid, hits, findings) for paid, hits, findings in rows)

    total = sum((run.attempt.usage for run in runs), Usage())
    times = sorted(run.attempt.usage.seconds for run in runs if run.attempt.outcome == "complete")
    # Nearest rank, so that each is a time that some run took.
    p50, p95 = (times[math.ceil(share * len(times)) - 1] if times else None for share in (0.5, 0.95))
    dollars = None if total.dollars is None else per_hit(lambda usage: usage.dollars or 0.0)
    return Cost(total, p50, p95, dollars, per_hit(lambda usage: usage.seconds))


def _measure(
    runs: Sequence[GradedRun],
    counts: Callable[[GradedRun], tuple[float, int]],
    estimate: Callable[[list[tuple[float, float]]], Rate | None] = proportion,
) -> Measure:
    rate = estimate([(k, n) for k, n in _by_case(runs, counts)])
    return Measure(rate, math.fsum(counts(run)[0] for run in runs), sum(counts(run)[1] for run in runs))


def _by_case(runs: Sequence[GradedRun], counts: Callable[[GradedRun], tuple[float, ...]]) -> list[tuple[float, ...]]:
    """Each case's totals for one repeat: repeats steady an estimate, but are not further cases."""
    cases = defaultdict(list)
    for run in runs:
        cases[run.case.id].append(counts(run))
    repeats = max(map(len, cases.values()), default=1)
    return [tuple(math.fsum(column) / repeats for column in zip(*rows, strict=True)) for rows in cases.values()]


def _mean_count(cases: list[tuple[float, float]]) -> Rate | None:
    """The bootstrap, widened to the Poisson score interval, which still has a width where all cases agree."""
    events, runs = math.fsum(k for k, _ in cases), math.fsum(n for _, n in cases)
    if not runs:
        return None
    centre, reach = events + Z * Z / 2, Z * math.sqrt(events + Z * Z / 4)
    rate = Rate(events / runs, max(0.0, centre - reach) / runs, (centre + reach) / runs)
    bounds = Bootstrap(cases).interval(lambda k, n: k / n)
    if bounds and events and not bounds[0]:
        # Resamples that miss every event give 0, which one event rules out.
        share = sum(k > 0 for k, _ in cases) / len(cases)
        bounds = rate.value * cautious_low(share, len(cases)) / share, bounds[1]
    return rate.widened(bounds)
