"""Compares our payments with the processor's activity feed."""

from dataclasses import dataclass

from payments.gateway import Notice
from payments.money import Money
from payments.store import PaymentStore


@dataclass(frozen=True)
class Discrepancy:
    reference: str
    ours: Money | None
    theirs: Money


def reconcile(payments: PaymentStore, notices: list[Notice]) -> list[Discrepancy]:
    """Find authorizations whose captures less refunds differ from ours. `notices` is the whole feed."""
    net: dict[str, Money] = {}
    for notice in notices:
        if notice.kind in ("capture", "refund"):
            change = notice.amount if notice.kind == "capture" else -notice.amount
            net[notice.reference] = net.get(notice.reference, Money.zero(change.currency)) + change
    found = []
    for reference, theirs in net.items():
        payment = payments.by_processor_ref(reference)
        ours = None if payment is None else payment.refundable
        if ours != theirs:
            found.append(Discrepancy(reference, ours, theirs))
    return found
