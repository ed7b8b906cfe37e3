"""What merchants pay for processing."""

from dataclasses import dataclass

from payments.money import Money


@dataclass(frozen=True)
class Plan:
    basis_points: int
    charges_fixed_fee: bool


PLANS = {
    "standard": Plan(290, charges_fixed_fee=True),
    "volume": Plan(220, charges_fixed_fee=True),
    "nonprofit": Plan(150, charges_fixed_fee=False),
}

FIXED_FEES = {"USD": "0.30", "EUR": "0.25", "GBP": "0.20", "CHF": "0.30", "JPY": "40", "KWD": "0.100"}


def processing_fee(plan_name: str, captured: Money) -> Money:
    """The fee on a capture, which never exceeds the capture itself. Refunds do not return it."""
    plan = PLANS[plan_name]
    fee = captured.basis_points(plan.basis_points)
    if plan.charges_fixed_fee:
        fee += Money.from_major(FIXED_FEES[captured.currency], captured.currency)
    return min(fee, captured)
