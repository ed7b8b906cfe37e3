"""What model work costs, and the cap on it."""

import threading
from dataclasses import dataclass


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


class Budget:
    """The cap for one command or launch. A call reserves its worst case, so calls at once cannot pass it."""

    def __init__(self, cap: float) -> None:
        self.cap = cap
        self.spent = 0.0
        self.reservations: list[float] = []
        self._lock = threading.Lock()

    def reserve(self, dollars: float) -> bool:
        with self._lock:
            if fits := not dollars or self.spent + sum(self.reservations) + dollars <= self.cap:
                self.reservations.append(dollars)
            return fits

    def settle(self, reserved: float, spent: float) -> None:
        with self._lock:
            self.reservations.remove(reserved)
            self.spent += spent
