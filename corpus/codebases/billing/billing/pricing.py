"""Prices of metered usage."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from billing.errors import InvalidRequest
from billing.money import Money


class TierMode(StrEnum):
    GRADUATED = "graduated"
    VOLUME = "volume"


@dataclass(frozen=True)
class Tier:
    up_to: int | None
    minor_per_unit: Fraction


@dataclass(frozen=True)
class MeteredPrice:
    """Graduated tiers price each unit by its own tier; volume tiers price all units by the last one reached."""

    metric: str
    tiers: tuple[Tier, ...]
    mode: TierMode = TierMode.GRADUATED
    included: int = 0

    def __post_init__(self) -> None:
        if not self.tiers or self.tiers[-1].up_to is not None:
            raise InvalidRequest("the last tier must be unbounded")
        bounds = [tier.up_to for tier in self.tiers[:-1] if tier.up_to is not None]
        if len(bounds) != len(self.tiers) - 1 or bounds != sorted(set(bounds)):
            raise InvalidRequest("tier bounds must increase")

    def charge(self, quantity: int, currency: str) -> Money:
        billable = max(quantity - self.included, 0)
        exact = self._volume(billable) if self.mode is TierMode.VOLUME else self._graduated(billable)
        return Money(1, currency).times(exact)

    def _volume(self, quantity: int) -> Fraction:
        tier = next(tier for tier in self.tiers if tier.up_to is None or quantity <= tier.up_to)
        return quantity * tier.minor_per_unit

    def _graduated(self, quantity: int) -> Fraction:
        amount, priced = Fraction(0), 0
        for tier in self.tiers:
            ceiling = quantity if tier.up_to is None else min(quantity, tier.up_to)
            amount += (ceiling - priced) * tier.minor_per_unit
            priced = ceiling
        return amount
