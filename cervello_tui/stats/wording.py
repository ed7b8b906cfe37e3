"""How a rate and a comparison are printed, on every surface."""

import math
from collections.abc import Callable, Mapping, Sequence

from cervello_tui.stats.intervals import Rate

DASH = "–"
INSUFFICIENT = "insufficient evidence"


def percent(share: float) -> str:
    """Only none reads 0%, and only all reads 100%."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def span(rate: Rate) -> str:
    """`48–76%`. It is rounded outward, so it never looks narrower than it is."""
    return f"{math.floor(round(rate.low * 100, 6))}–{math.ceil(round(rate.high * 100, 6))}%"


def rate_text(rate: Rate | None, k: int | None = None, n: int | None = None) -> str:
    """`62% (48–76%)`, or with counts `62% (48–76%) 31/50`. A dash where there is no denominator."""
    if rate is None:
        return DASH
    return f"{percent(rate.value)} ({span(rate)})" + (f" {k:,}/{n:,}" if k is not None and n else "")


def amount_text(rate: Rate | None, written: Callable[[float], str] = "{:.2f}".format) -> str:
    """What is not a share, such as kappa or a cost: `0.17 (0.03 to 0.30)`."""
    if rate is None:
        return DASH
    high = f"to {written(rate.high)}" if math.isfinite(rate.high) else "or more"
    return f"{written(rate.value)} ({written(rate.low)} {high})"


def dollars(amount: float) -> str:
    """With three figures even where it is small, so that the ends of an interval can be told apart."""
    decimals = 2 - math.floor(math.log10(amount)) if 0 < amount < 1 else 2
    return f"${amount:,.{decimals}f}"


def duration(seconds: float) -> str:
    if seconds >= 120:
        amount, unit = seconds / 60, "min"
    elif seconds >= 0.1:
        amount, unit = seconds, "s"
    else:
        amount, unit = seconds * 1000, "ms"
    decimals = 0 if amount >= 100 else 1 if amount >= 1 else 2
    return f"{amount:,.{decimals}f} {unit}"


def wins(rates: Mapping[str, Rate | None]) -> dict[str, list[str]]:
    """For each name, best first, those whose intervals lie wholly below its own. One that beats none is left out."""
    ranked = sorted(((name, rate) for name, rate in rates.items() if rate), key=lambda item: (-item[1].low, item[0]))
    beaten = {name: [other for other, theirs in ranked if rate.above(theirs)] for name, rate in ranked}
    return {name: others for name, others in beaten.items() if others}


def comparison(measure: str, rates: Mapping[str, Rate | None]) -> str:
    """A sentence that names a winner only where intervals do not overlap. Empty with fewer than two rates."""
    measured = sum(rate is not None for rate in rates.values())
    if measured < 2:
        return ""
    if not (won := wins(rates)):
        return f"{measure}: {INSUFFICIENT} to name a winner, as the intervals overlap."
    undecided = sum(map(len, won.values())) < math.comb(measured, 2)
    if not undecided:
        first, *middle = won
        return f"{measure}: {first} beats {', which beats '.join([*middle, won[first][-1]])}."
    said = (
        f"{name} beats {'all the others' if len(others) == measured - 1 else listed(others)}"
        for name, others in won.items()
    )
    return f"{measure}: {'; '.join(said)}. Other pairs: {INSUFFICIENT}."


def standing(measure: str, name: str, rates: Mapping[str, Rate | None]) -> str:
    """The part of `comparison` that is about one name."""
    won, others = wins(rates), sum(rate is not None for rate in rates.values()) - 1
    if not won:
        return comparison(measure, rates)
    if not rates[name]:
        return ""
    sides = {"beats": won.get(name, []), "loses to": [winner for winner, beaten in won.items() if name in beaten]}
    said = [
        f"{verb} {'all the others' if len(names) == others > 1 else listed(names)}"
        for verb, names in sides.items()
        if names
    ]
    if not said:
        return f"{measure}: {INSUFFICIENT} to rank {name} against any other."
    rest = f" Against the rest: {INSUFFICIENT}." if sum(map(len, sides.values())) < others else ""
    return f"{measure}: {name} {', and '.join(said)}.{rest}"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
