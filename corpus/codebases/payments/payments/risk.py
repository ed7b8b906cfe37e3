"""Rules that stop a payment before it reaches the processor."""

from payments.clock import HOUR, Clock
from payments.errors import Declined
from payments.money import Money
from payments.store import PaymentStore, State

CEILINGS = {"USD": "25000", "EUR": "25000", "GBP": "20000", "CHF": "25000", "JPY": "3500000", "KWD": "7500"}
MAX_ATTEMPTS_PER_HOUR = 20
MAX_FAILURES_PER_HOUR = 3


class RiskRules:
    def __init__(self, payments: PaymentStore, clock: Clock) -> None:
        self._payments = payments
        self._clock = clock

    def screen(self, card: str, amount: Money) -> None:
        ceiling = Money.from_major(CEILINGS[amount.currency], amount.currency)
        if amount > ceiling:
            raise Declined(f"a single payment is limited to {ceiling}")
        # Counted across merchants: people testing stolen cards spread their attempts around.
        recent = self._payments.attempts_since(card, self._clock.now() - HOUR)
        failures = sum(payment.state is State.FAILED for payment in recent)
        if len(recent) >= MAX_ATTEMPTS_PER_HOUR or failures >= MAX_FAILURES_PER_HOUR:
            raise Declined("too many attempts with this card")
