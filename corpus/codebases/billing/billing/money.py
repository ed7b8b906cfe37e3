"""Exact amounts of money."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import total_ordering

from billing.errors import CurrencyMismatch, InvalidRequest

DECIMAL_PLACES = {"EUR": 2, "GBP": 2, "USD": 2, "CHF": 2, "JPY": 0, "KWD": 3}


@total_ordering
@dataclass(frozen=True)
class Money:
    """A whole number of a currency's smallest unit."""

    minor: int
    currency: str

    def __post_init__(self) -> None:
        if self.currency not in DECIMAL_PLACES:
            raise InvalidRequest(f"unsupported currency {self.currency!r}")

    @classmethod
    def zero(cls, currency: str) -> Money:
        return cls(0, currency)

    @classmethod
    def parse(cls, text: str, currency: str) -> Money:
        """Read an amount as a person writes it, such as ``19.99``."""
        places = DECIMAL_PLACES[cls.zero(currency).currency]
        try:
            minor = Decimal(text).scaleb(places)
        except InvalidOperation:
            raise InvalidRequest(f"{text!r} is not an amount") from None
        if not minor.is_finite() or minor != minor.to_integral_value():
            raise InvalidRequest(f"{text!r} is not a whole number of the smallest unit of {currency}")
        return cls(int(minor), currency)

    def to_decimal(self) -> Decimal:
        return Decimal(self.minor).scaleb(-DECIMAL_PLACES[self.currency])

    def __str__(self) -> str:
        return f"{self.to_decimal():,} {self.currency}"

    def __bool__(self) -> bool:
        return self.minor != 0

    def __neg__(self) -> Money:
        return Money(-self.minor, self.currency)

    def __add__(self, other: Money) -> Money:
        self._require_same_currency(other)
        return Money(self.minor + other.minor, self.currency)

    def __sub__(self, other: Money) -> Money:
        return self + -other

    def __lt__(self, other: Money) -> bool:
        self._require_same_currency(other)
        return self.minor < other.minor

    def times(self, factor: int | Fraction) -> Money:
        """Multiply, rounding halves away from zero so that a credit mirrors its charge."""
        exact = self.minor * Fraction(factor)
        rounded = int(abs(exact) + Fraction(1, 2))
        return Money(rounded if exact >= 0 else -rounded, self.currency)

    def allocate(self, weights: Sequence[int]) -> list[Money]:
        """Split in proportion to the weights. The parts always add up to the whole."""
        whole = sum(weights)
        if whole <= 0 or min(weights) < 0:
            raise InvalidRequest("weights must be non-negative, and not all zero")
        parts = [self.minor * weight // whole for weight in weights]
        by_remainder = sorted(range(len(weights)), key=lambda i: -(self.minor * weights[i] % whole))
        for index in by_remainder[: self.minor - sum(parts)]:
            parts[index] += 1
        return [Money(part, self.currency) for part in parts]

    def _require_same_currency(self, other: Money) -> None:
        if self.currency != other.currency:
            raise CurrencyMismatch(self.currency, other.currency)


def total(amounts: Iterable[Money], currency: str) -> Money:
    return sum(amounts, Money.zero(currency))
