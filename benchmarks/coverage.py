"""Simulates how often the 95% intervals hold the truth, when the findings of one change are alike."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cervello_tui.stats.agreement import CELLS, table
from cervello_tui.stats.intervals import Rate, proportion, ratio

#: Gives one simulated history's interval, and the truth that it should hold.
Trial = Callable[[np.random.Generator, int], tuple[Rate | None, float]]
MEAN_FINDINGS = 5


def _changes(
    random: np.random.Generator, changes: int, share: float, correlation: float, uneven: bool
) -> tuple[list[int], list[int]]:
    """Each change's real findings and all its findings, from a beta-binomial."""
    sizes = random.geometric(1 / MEAN_FINDINGS, changes) if uneven else np.full(changes, MEAN_FINDINGS)
    weight = 1 / correlation - 1
    return random.binomial(sizes, random.beta(share * weight, (1 - share) * weight, changes)).tolist(), sizes.tolist()


def _precision(
    share: float, correlation: float, uneven: bool, random: np.random.Generator, changes: int
) -> tuple[Rate | None, float]:
    return proportion(zip(*_changes(random, changes, share, correlation, uneven), strict=True)), share


def _cost(random: np.random.Generator, changes: int) -> tuple[Rate | None, float]:
    real, raised = _changes(random, changes, 0.6, 0.3, uneven=True)
    dollars = random.gamma(2, 0.5, changes).tolist()
    return ratio(zip(dollars, real, raised, strict=True)), 1 / (0.6 * MEAN_FINDINGS)


def _kappa(random: np.random.Generator, changes: int) -> tuple[Rate | None, float]:
    """The model copies the owner on a share of the findings that varies by change, and guesses on the rest."""
    rows = []
    for real, size in zip(*_changes(random, changes, 0.6, 0.1, uneven=True), strict=True):
        copying = random.beta(2, 2)
        both = int(random.binomial(real, copying + (1 - copying) * 0.6))
        model_only = int(random.binomial(size - real, (1 - copying) * 0.6))
        rows.append((both, real - both, model_only, size - real - model_only))
    decided = [cell for cell in CELLS if "unsure" not in cell]
    counts = dict.fromkeys(CELLS, 0) | dict(zip(decided, map(sum, zip(*rows, strict=True)), strict=True))
    return table(counts, rows, {}).kappa, 0.5


TRIALS: dict[str, Trial] = {
    "Rate 0.5, correlation 0.1, five findings a change": partial(_precision, 0.5, 0.1, False),
    "Rate 0.5, correlation 0.3, uneven changes": partial(_precision, 0.5, 0.3, True),
    "Rate 0.7, correlation 0.5, uneven changes": partial(_precision, 0.7, 0.5, True),
    "Rate 0.9, correlation 0.3, uneven changes": partial(_precision, 0.9, 0.3, True),
    "Rate 0.97, correlation 0.5, uneven changes": partial(_precision, 0.97, 0.5, True),
    "Cost per real finding, uneven changes": _cost,
    "Kappa 0.5, uneven changes": _kappa,
}


def coverage(trial: Trial, changes: int, repeats: int) -> float:
    """A history that gives no interval counts as a miss."""
    random = np.random.default_rng(changes)
    results = (trial(random, changes) for _ in range(repeats))
    return sum(rate is not None and rate.low <= truth <= rate.high for rate, truth in results) / repeats


if __name__ == "__main__":
    sizes = (5, 10, 24, 100, 1000)
    print(f"| Truth, by number of changes | {' | '.join(map(str, sizes))} |\n|---{'|---' * len(sizes)}|")
    for name, trial in TRIALS.items():
        shares = (coverage(trial, size, 2000 if size < 1000 else 500) for size in sizes)
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
