"""Refunds. The amount is reserved first, so that concurrent refunds cannot exceed the capture."""

import sqlite3
from dataclasses import dataclass, replace

from payments.clock import Clock
from payments.db import Database
from payments.errors import Conflict, Declined, InvalidRequest, ProcessorUnavailable
from payments.events import Outbox
from payments.gateway import Gateway
from payments.ids import new_id
from payments.ledger import PROCESSOR, Ledger, credit, debit, merchant_account
from payments.merchants import Merchant
from payments.money import Money
from payments.processor import call_processor
from payments.store import PaymentStore, State


@dataclass(frozen=True)
class Refund:
    id: str
    payment_id: str
    amount: Money
    state: str

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Refund":
        return cls(row["id"], row["payment_id"], Money(row["amount"], row["currency"]), row["state"])

    def to_json(self) -> dict:
        return {"id": self.id, "payment": self.payment_id, "amount": self.amount.minor, "state": self.state}


class Refunds:
    def __init__(
        self, db: Database, clock: Clock, gateway: Gateway, payments: PaymentStore, ledger: Ledger, outbox: Outbox
    ) -> None:
        self._db = db
        self._clock = clock
        self._gateway = gateway
        self._payments = payments
        self._ledger = ledger
        self._outbox = outbox

    def create(self, merchant: Merchant, payment_id: str, amount: Money) -> Refund:
        """Refund a captured payment. The result stays pending if the processor does not answer."""
        if amount.minor <= 0:
            raise InvalidRequest("the amount must be positive")
        with self._db.transaction():
            payment = self._payments.get(payment_id, merchant.id)
            if payment.state is not State.CAPTURED:
                raise Conflict(f"a {payment.state} payment cannot be refunded")
            if amount > payment.refundable:
                raise Conflict(f"only {payment.refundable} is left to refund")
            refund = Refund(new_id("ref"), payment.id, amount, "pending")
            self._db.insert(
                "refunds",
                id=refund.id,
                payment_id=payment.id,
                currency=amount.currency,
                amount=amount.minor,
                state=refund.state,
                created_at=self._clock.now(),
            )
            self._payments.add_refunded(payment.id, amount)
        return self._submit(refund)

    def for_payment(self, merchant: Merchant, payment_id: str) -> list[Refund]:
        payment = self._payments.get(payment_id, merchant.id)
        rows = self._db.all("SELECT * FROM refunds WHERE payment_id = ? ORDER BY seq", payment.id)
        return [Refund.from_row(row) for row in rows]

    def resume_pending(self) -> list[Refund]:
        rows = self._db.all("SELECT * FROM refunds WHERE state = 'pending' ORDER BY seq")
        return [self._submit(Refund.from_row(row)) for row in rows]

    def _submit(self, refund: Refund) -> Refund:
        payment = self._payments.get(refund.payment_id)
        try:
            call_processor(self._clock, lambda: self._gateway.refund(refund.id, payment.processor_ref, refund.amount))
        except ProcessorUnavailable:
            return refund
        except Declined:
            refund = replace(refund, state="failed")
        else:
            refund = replace(refund, state="succeeded")
        with self._db.transaction():
            sql = "UPDATE refunds SET state = ? WHERE id = ? AND state = 'pending'"
            if not self._db.execute(sql, refund.state, refund.id):
                return refund
            if refund.state == "failed":
                self._payments.add_refunded(payment.id, -refund.amount)
            else:
                account = merchant_account(payment.merchant_id)
                self._ledger.post(
                    refund.id, "refund", [debit(account, refund.amount), credit(PROCESSOR, refund.amount)]
                )
            self._outbox.publish(payment.merchant_id, f"refund.{refund.state}", refund.to_json())
        return refund
