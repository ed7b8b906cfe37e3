"""Turning a subscription's cycles into invoices: seats in advance, usage in arrears."""

from datetime import date, timedelta

from billing import coupons, tax
from billing.errors import InvalidState
from billing.events import Outbox
from billing.ledger import Ledger
from billing.models import Invoice, InvoiceStatus, Line, LineKind, Plan, Subscription, SubscriptionStatus
from billing.money import total
from billing.periods import Period
from billing.store import Store
from billing.subscriptions import Subscriptions, current_period, next_period
from billing.usage import Meter


class Invoicing:
    def __init__(
        self, store: Store, subscriptions: Subscriptions, meter: Meter, ledger: Ledger, outbox: Outbox
    ) -> None:
        self._store = store
        self._subscriptions = subscriptions
        self._meter = meter
        self._ledger = ledger
        self._outbox = outbox

    def renew(self, subscription_id: str, today: date) -> list[Invoice]:
        """Invoice every cycle that has begun, catching up if earlier runs were missed."""
        issued = []
        with self._store.transaction():
            subscription = self._store.subscriptions.get(subscription_id)
            plan = self._store.plans.get(subscription.plan_id)
            while subscription.status is not SubscriptionStatus.CANCELLED:
                period = next_period(subscription, plan)
                if period.start > today:
                    break
                lines = [*self._usage_lines(subscription, plan), *subscription.pending_lines]
                subscription.pending_lines = []
                if not subscription.cancel_at_period_end:
                    lines += self._begin_cycle(subscription, plan, period)
                self._store.subscriptions.save(subscription)
                if lines:
                    issued.append(self._issue(subscription, lines, today))
                if subscription.cancel_at_period_end:
                    self._subscriptions.terminate(subscription.id, period.start)
                    break
        return issued

    def void(self, invoice_id: str, today: date) -> Invoice:
        with self._store.transaction():
            invoice = self._store.invoices.get(invoice_id)
            if invoice.status is not InvoiceStatus.OPEN:
                raise InvalidState(f"{invoice.id} is {invoice.status}; only an open invoice can be voided")
            invoice.status = InvoiceStatus.VOID
            invoice.closed_on = today
            invoice.next_attempt_on = None
            self._ledger.invoice_voided(invoice, today)
            self._outbox.emit("invoice.voided", invoice=invoice.id)
            return self._store.invoices.save(invoice)

    def _usage_lines(self, subscription: Subscription, plan: Plan) -> list[Line]:
        period = current_period(subscription, plan)
        if period is None:
            return []
        used = self._meter.totals(subscription.id, period)
        lines = []
        for price in plan.metered:
            if amount := price.charge(used[price.metric], plan.seat_price.currency):
                lines.append(Line(LineKind.USAGE, f"Usage: {price.metric}", amount, period, used[price.metric]))
        return lines

    def _begin_cycle(self, subscription: Subscription, plan: Plan, period: Period) -> list[Line]:
        amount = plan.seat_price.times(subscription.seats)
        lines = [Line(LineKind.SEATS, plan.name, amount, period, subscription.seats)]
        if subscription.coupon_id is not None:
            coupon = self._store.coupons.get(subscription.coupon_id)
            if not coupons.is_spent(coupon, subscription.coupon_cycles_used):
                lines.append(Line(LineKind.DISCOUNT, f"Coupon {coupon.id}", -coupons.discount(coupon, amount), period))
                subscription.coupon_cycles_used += 1
        subscription.cycles_billed += 1
        if subscription.status is SubscriptionStatus.TRIALING:
            subscription.status = SubscriptionStatus.ACTIVE
        return lines

    def _issue(self, subscription: Subscription, lines: list[Line], today: date) -> Invoice:
        customer = self._store.customers.get(subscription.customer_id)
        net = total((line.amount for line in lines), customer.currency)
        due_on = today + timedelta(days=customer.payment_terms_days)
        invoice = Invoice(
            id=self._store.next_id(f"INV-{today.year}"),
            customer_id=customer.id,
            subscription_id=subscription.id,
            currency=customer.currency,
            issued_on=today,
            due_on=due_on,
            lines=lines,
            tax=tax.tax_on(net, customer, today),
            next_attempt_on=due_on,
        )
        self._ledger.invoice_issued(invoice)
        self._outbox.emit("invoice.issued", invoice=invoice.id)
        return self._store.invoices.add(invoice)
