"""Payments, their states, and their storage."""

import sqlite3
from dataclasses import dataclass
from enum import StrEnum

from payments.db import Database
from payments.errors import Conflict, NotFound
from payments.ids import new_id
from payments.money import Money
from payments.pagination import DEFAULT_LIMIT, Page, fetch_page


class State(StrEnum):
    PENDING = "pending"
    AUTHORIZED = "authorized"
    CAPTURED = "captured"
    VOIDED = "voided"
    FAILED = "failed"


TRANSITIONS = {
    State.PENDING: {State.AUTHORIZED, State.FAILED},
    State.AUTHORIZED: {State.CAPTURED, State.VOIDED},
}


@dataclass(frozen=True)
class Payment:
    id: str
    merchant_id: str
    card: str
    amount: Money
    captured: Money
    refunded: Money
    state: State
    description: str
    processor_ref: str | None
    created_at: int

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Payment":
        values = {name: row[name] for name in cls.__dataclass_fields__}
        for name in ("amount", "captured", "refunded"):
            values[name] = Money(row[name], row["currency"])
        return cls(**values | {"state": State(row["state"])})

    @property
    def refundable(self) -> Money:
        return self.captured - self.refunded

    def to_json(self) -> dict:
        return {
            "id": self.id,
            "state": self.state.value,
            "currency": self.amount.currency,
            "amount": self.amount.minor,
            "captured": self.captured.minor,
            "refunded": self.refunded.minor,
            "description": self.description,
            "created_at": self.created_at,
        }


class PaymentStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def create(self, merchant_id: str, card: str, amount: Money, description: str, now: int) -> Payment:
        payment_id = new_id("pay")
        self._db.insert(
            "payments",
            id=payment_id,
            merchant_id=merchant_id,
            card=card,
            currency=amount.currency,
            amount=amount.minor,
            state=State.PENDING.value,
            description=description,
            created_at=now,
        )
        return self.get(payment_id)

    def get(self, payment_id: str, merchant_id: str | None = None) -> Payment:
        """Load a payment. With `merchant_id`, another merchant's payment is reported as missing."""
        row = self._db.one("SELECT * FROM payments WHERE id = ?", payment_id)
        if row is None or merchant_id not in (None, row["merchant_id"]):
            raise NotFound(f"no payment {payment_id}")
        return Payment.from_row(row)

    def by_processor_ref(self, reference: str) -> Payment | None:
        row = self._db.one("SELECT * FROM payments WHERE processor_ref = ?", reference)
        return None if row is None else Payment.from_row(row)

    def page(self, merchant_id: str, after: int = 0, limit: int = DEFAULT_LIMIT) -> Page[Payment]:
        query = "SELECT * FROM payments WHERE merchant_id = ?"
        return fetch_page(self._db, query, (merchant_id,), Payment.from_row, after, limit)

    def attempts_since(self, card: str, since: int) -> list[Payment]:
        rows = self._db.all("SELECT * FROM payments WHERE card = ? AND created_at >= ?", card, since)
        return [Payment.from_row(row) for row in rows]

    def move(self, payment: Payment, target: State, **columns: object) -> Payment:
        """Change state, provided that nobody else has since `payment` was loaded."""
        if target not in TRANSITIONS.get(payment.state, ()):
            raise Conflict(f"a {payment.state} payment cannot become {target}")
        assignments = ", ".join(f"{name} = ?" for name in ("state", *columns))
        sql = f"UPDATE payments SET {assignments} WHERE id = ? AND state = ?"
        if not self._db.execute(sql, target.value, *columns.values(), payment.id, payment.state.value):
            raise Conflict(f"payment {payment.id} was changed by another request")
        return self.get(payment.id)

    def add_refunded(self, payment_id: str, amount: Money) -> None:
        self._db.execute("UPDATE payments SET refunded = refunded + ? WHERE id = ?", amount.minor, payment_id)
