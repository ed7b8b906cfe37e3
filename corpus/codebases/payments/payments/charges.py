"""Authorizing, capturing and voiding card payments."""

from payments.clock import DAY, Clock
from payments.db import Database
from payments.errors import Conflict, Declined, InvalidRequest
from payments.events import Outbox
from payments.fees import processing_fee
from payments.gateway import Gateway
from payments.ledger import FEE_INCOME, PROCESSOR, Ledger, credit, debit, merchant_account
from payments.merchants import Merchant
from payments.money import Money
from payments.processor import call_processor
from payments.risk import RiskRules
from payments.store import Payment, PaymentStore, State

AUTHORIZATION_LIFETIME = 7 * DAY


class Charges:
    def __init__(
        self, db: Database, clock: Clock, gateway: Gateway, payments: PaymentStore, ledger: Ledger, outbox: Outbox
    ) -> None:
        self._db = db
        self._clock = clock
        self._gateway = gateway
        self._payments = payments
        self._ledger = ledger
        self._outbox = outbox
        self._risk = RiskRules(payments, clock)

    def authorize(self, merchant: Merchant, card: str, amount: Money, description: str = "") -> Payment:
        if amount.currency != merchant.currency:
            raise InvalidRequest(f"this account takes {merchant.currency} only")
        if amount.minor <= 0:
            raise InvalidRequest("the amount must be positive")
        with self._db.transaction():
            self._risk.screen(card, amount)
            payment = self._payments.create(merchant.id, card, amount, description, self._clock.now())
        try:
            receipt = call_processor(self._clock, lambda: self._gateway.authorize(payment.id, card, amount))
        except Declined:
            self._record(payment, State.FAILED)
            raise
        return self._record(payment, State.AUTHORIZED, processor_ref=receipt.reference)

    def capture(self, merchant: Merchant, payment_id: str) -> Payment:
        payment = self._open_authorization(merchant, payment_id)
        if self._clock.now() >= payment.created_at + AUTHORIZATION_LIFETIME:
            raise Conflict("the authorization has expired")
        key = f"{payment.id}:capture"
        receipt = call_processor(self._clock, lambda: self._gateway.capture(key, payment.processor_ref, payment.amount))
        fee = processing_fee(merchant.plan, receipt.amount)
        postings = [
            debit(PROCESSOR, receipt.amount),
            credit(merchant_account(merchant.id), receipt.amount - fee),
            credit(FEE_INCOME, fee),
        ]
        with self._db.transaction():
            self._ledger.post(payment.id, "capture", postings)
            return self._record(payment, State.CAPTURED, captured=receipt.amount.minor)

    def void(self, merchant: Merchant, payment_id: str) -> Payment:
        payment = self._open_authorization(merchant, payment_id)
        call_processor(self._clock, lambda: self._gateway.void(f"{payment.id}:void", payment.processor_ref))
        return self._record(payment, State.VOIDED)

    def _open_authorization(self, merchant: Merchant, payment_id: str) -> Payment:
        payment = self._payments.get(payment_id, merchant.id)
        if payment.state is not State.AUTHORIZED:
            raise Conflict(f"the payment is {payment.state}")
        return payment

    def _record(self, payment: Payment, state: State, **columns: object) -> Payment:
        with self._db.transaction():
            updated = self._payments.move(payment, state, **columns)
            self._outbox.publish(payment.merchant_id, f"payment.{state}", updated.to_json())
        return updated
