"""Transfers of a merchant's balance to their bank account."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass, replace

from payments.clock import Clock
from payments.db import Database
from payments.errors import Declined, InsufficientFunds, InvalidRequest, ProcessorUnavailable
from payments.events import Outbox
from payments.gateway import Gateway
from payments.ids import new_id
from payments.ledger import PROCESSOR, Ledger, credit, debit, merchant_account
from payments.merchants import Merchant
from payments.money import Money
from payments.processor import call_processor


@dataclass(frozen=True)
class Payout:
    id: str
    merchant_id: str
    bank_account: str
    amount: Money
    state: str

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Payout":
        amount = Money(row["amount"], row["currency"])
        return cls(row["id"], row["merchant_id"], row["bank_account"], amount, row["state"])

    def to_json(self) -> dict:
        return {"id": self.id, "currency": self.amount.currency, "amount": self.amount.minor, "state": self.state}


class Payouts:
    def __init__(self, db: Database, clock: Clock, gateway: Gateway, ledger: Ledger, outbox: Outbox) -> None:
        self._db = db
        self._clock = clock
        self._gateway = gateway
        self._ledger = ledger
        self._outbox = outbox

    def create(self, merchant: Merchant, amount: Money) -> Payout:
        """Debit the balance and send the money. Raises Declined, with the balance restored, if the bank refuses."""
        if amount.minor <= 0:
            raise InvalidRequest("the amount must be positive")
        payout = Payout(new_id("out"), merchant.id, merchant.bank_account, amount, "pending")
        with self._db.transaction():
            available = self._ledger.owed_to(merchant.id, merchant.currency)
            if amount > available:
                raise InsufficientFunds(f"only {available} is available")
            self._db.insert(
                "payouts",
                id=payout.id,
                merchant_id=merchant.id,
                bank_account=payout.bank_account,
                currency=amount.currency,
                amount=amount.minor,
                state=payout.state,
                created_at=self._clock.now(),
            )
            account = merchant_account(merchant.id)
            self._ledger.post(payout.id, "payout", [debit(account, amount), credit(PROCESSOR, amount)])
        return self._send(payout)

    def resume_pending(self) -> None:
        for row in self._db.all("SELECT * FROM payouts WHERE state = 'pending' ORDER BY seq"):
            with suppress(Declined):
                self._send(Payout.from_row(row))

    def _send(self, payout: Payout) -> Payout:
        try:
            call_processor(self._clock, lambda: self._gateway.transfer(payout.id, payout.bank_account, payout.amount))
        except ProcessorUnavailable:
            return payout
        except Declined:
            postings = [debit(PROCESSOR, payout.amount), credit(merchant_account(payout.merchant_id), payout.amount)]
            with self._db.transaction():
                self._ledger.post(f"{payout.id}:returned", "payout_return", postings)
                self._finish(payout, "failed")
            raise
        return self._finish(payout, "paid")

    def _finish(self, payout: Payout, state: str) -> Payout:
        payout = replace(payout, state=state)
        with self._db.transaction():
            if self._db.execute("UPDATE payouts SET state = ? WHERE id = ? AND state = 'pending'", state, payout.id):
                self._outbox.publish(payout.merchant_id, f"payout.{state}", payout.to_json())
        return payout
