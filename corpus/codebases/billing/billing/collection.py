"""Collecting invoices, and chasing the ones that fail."""

from datetime import date, timedelta

from billing.errors import InvalidState
from billing.events import Outbox
from billing.gateway import Gateway, Outcome
from billing.ledger import Ledger
from billing.models import Invoice, InvoiceStatus, SubscriptionStatus
from billing.store import Store
from billing.subscriptions import Subscriptions

RETRY_AFTER_DAYS = (3, 5, 7)
WRITE_OFF_AFTER_DAYS = 30


class Collector:
    def __init__(
        self, store: Store, gateway: Gateway, subscriptions: Subscriptions, ledger: Ledger, outbox: Outbox
    ) -> None:
        self._store = store
        self._gateway = gateway
        self._subscriptions = subscriptions
        self._ledger = ledger
        self._outbox = outbox

    def due(self, today: date) -> list[Invoice]:
        return self._store.invoices.where(lambda i: i.next_attempt_on is not None and i.next_attempt_on <= today)

    def hopeless(self, today: date) -> list[Invoice]:
        cutoff = today - timedelta(days=WRITE_OFF_AFTER_DAYS)
        return self._store.invoices.where(lambda i: i.status is InvoiceStatus.OPEN and i.due_on <= cutoff)

    def collect(self, invoice_id: str, today: date) -> Invoice:
        with self._store.transaction():
            invoice = self._open(invoice_id)
            outcome = self._charge(invoice)
            invoice.attempts += 1
            if outcome.approved:
                invoice.charge_id = outcome.reference
                self._settle(invoice, today)
            else:
                self._chase(invoice, outcome, today)
            return invoice

    def record_bank_transfer(self, invoice_id: str, day: date) -> Invoice:
        with self._store.transaction():
            invoice = self._open(invoice_id)
            self._settle(invoice, day)
            return invoice

    def write_off(self, invoice_id: str, today: date) -> Invoice:
        with self._store.transaction():
            invoice = self._open(invoice_id)
            self._close(invoice, InvoiceStatus.WRITTEN_OFF, today)
            self._ledger.invoice_written_off(invoice, today)
            self._subscriptions.terminate(invoice.subscription_id, today)
            return invoice

    def _open(self, invoice_id: str) -> Invoice:
        invoice = self._store.invoices.get(invoice_id)
        if invoice.status is not InvoiceStatus.OPEN:
            raise InvalidState(f"{invoice.id} is {invoice.status}")
        return invoice

    def _charge(self, invoice: Invoice) -> Outcome:
        if not invoice.total:
            return Outcome(approved=True)
        card = self._store.customers.get(invoice.customer_id).card_token
        if card is None:
            return Outcome(approved=False, decline_code="no_card")
        return self._gateway.charge(card, invoice.total, key=f"charge:{invoice.id}:{invoice.attempts}")

    def _settle(self, invoice: Invoice, day: date) -> None:
        self._close(invoice, InvoiceStatus.PAID, day)
        self._ledger.invoice_paid(invoice, day)
        failing = self._store.invoices.where(
            lambda i: i.subscription_id == invoice.subscription_id and i.status is InvoiceStatus.OPEN and i.attempts > 0
        )
        if not failing:
            self._move(invoice.subscription_id, SubscriptionStatus.PAST_DUE, SubscriptionStatus.ACTIVE)

    def _chase(self, invoice: Invoice, outcome: Outcome, today: date) -> None:
        invoice.next_attempt_on = None
        if outcome.worth_retrying and invoice.attempts <= len(RETRY_AFTER_DAYS):
            invoice.next_attempt_on = today + timedelta(days=RETRY_AFTER_DAYS[invoice.attempts - 1])
        self._store.invoices.save(invoice)
        self._move(invoice.subscription_id, SubscriptionStatus.ACTIVE, SubscriptionStatus.PAST_DUE)
        self._outbox.emit("invoice.payment_failed", invoice=invoice.id, code=outcome.decline_code or "")

    def _close(self, invoice: Invoice, status: InvoiceStatus, day: date) -> None:
        invoice.status = status
        invoice.closed_on = day
        invoice.next_attempt_on = None
        self._store.invoices.save(invoice)
        self._outbox.emit(f"invoice.{status}", invoice=invoice.id)

    def _move(self, subscription_id: str, before: SubscriptionStatus, after: SubscriptionStatus) -> None:
        subscription = self._store.subscriptions.get(subscription_id)
        if subscription.status is before:
            subscription.status = after
            self._store.subscriptions.save(subscription)
