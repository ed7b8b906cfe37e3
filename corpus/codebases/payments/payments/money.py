"""Amounts of money, held as whole minor units of one currency."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import total_ordering

from payments.errors import InvalidRequest

EXPONENTS = {"USD": 2, "EUR": 2, "GBP": 2, "CHF": 2, "JPY": 0, "KWD": 3}


@total_ordering
@dataclass(frozen=True)
class Money:
    minor: int
    currency: str

    def __post_init__(self) -> None:
        if type(self.minor) is not int:
            raise InvalidRequest("amounts are whole numbers of minor units")
        if self.currency not in EXPONENTS:
            raise InvalidRequest(f"unsupported currency {self.currency!r}")

    @classmethod
    def zero(cls, currency: str) -> "Money":
        return cls(0, currency)

    @classmethod
    def from_major(cls, amount: str, currency: str) -> "Money":
        """Convert a decimal string such as "12.50", rounding half up to the currency's precision."""
        scaled = Decimal(amount).scaleb(EXPONENTS[currency])
        return cls(int(scaled.to_integral_value(ROUND_HALF_UP)), currency)

    def to_major(self) -> Decimal:
        return Decimal(self.minor).scaleb(-EXPONENTS[self.currency])

    def basis_points(self, points: int) -> "Money":
        share = Decimal(self.minor) * points / 10_000
        return Money(int(share.to_integral_value(ROUND_HALF_UP)), self.currency)

    def __add__(self, other: "Money") -> "Money":
        return Money(self.minor + self._comparable(other), self.currency)

    def __sub__(self, other: "Money") -> "Money":
        return Money(self.minor - self._comparable(other), self.currency)

    def __neg__(self) -> "Money":
        return Money(-self.minor, self.currency)

    def __lt__(self, other: "Money") -> bool:
        return self.minor < self._comparable(other)

    def __str__(self) -> str:
        return f"{self.to_major()} {self.currency}"

    def _comparable(self, other: "Money") -> int:
        if other.currency != self.currency:
            raise InvalidRequest(f"cannot mix {self.currency} with {other.currency}")
        return other.minor
