"""What model work costs, and the cap on it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    #: None where the price is unknown, which is not the same as free.
    dollars: float | None = 0.0
    seconds: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.dollars is None or other.dollars is None else self.dollars + other.dollars,
            self.seconds + other.seconds,
        )


def money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return f"${dollars:.4f}" if 0 < dollars < 0.01 else f"${dollars:,.2f}"


@dataclass
class Account:
    spent: float = 0.0
    reservations: list[float] = field(default_factory=list)


class Budget:
    """The cap for one command or launch. A call reserves its worst case, so calls at once cannot pass it."""

    def __init__(self, cap: float) -> None:
        self.cap = cap
        self._own = Account()
        self._lock = threading.Lock()

    @property
    def spent(self) -> float:
        with self._account() as account:
            return account.spent

    @property
    def reservations(self) -> list[float]:
        with self._account() as account:
            return account.reservations.copy()

    def reserve(self, dollars: float) -> bool:
        with self._account() as account:
            if fits := not dollars or account.spent + sum(account.reservations) + dollars <= self.cap:
                account.reservations.append(dollars)
            return fits

    def settle(self, reserved: float, spent: float) -> None:
        with self._account() as account:
            account.reservations.remove(reserved)
            account.spent += spent

    @contextmanager
    def _account(self) -> Iterator[Account]:
        with self._lock:
            yield self._own
