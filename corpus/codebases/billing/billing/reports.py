"""Figures for the finance team."""

from collections import defaultdict
from datetime import date
from fractions import Fraction

from billing.models import InvoiceStatus, SubscriptionStatus
from billing.money import Money, total
from billing.periods import Period
from billing.store import Store

AGE_BANDS = ((0, "current"), (14, "1-14 days"), (30, "15-30 days"))
OLDEST_BAND = "over 30 days"
_PAYING = (SubscriptionStatus.ACTIVE, SubscriptionStatus.PAST_DUE)


class Reports:
    def __init__(self, store: Store) -> None:
        self._store = store

    def monthly_recurring_revenue(self, currency: str) -> Money:
        """Seats at list price. Usage and coupons do not recur, so they are left out."""
        amounts = []
        for subscription in self._store.subscriptions.where(lambda s: s.status in _PAYING):
            plan = self._store.plans.get(subscription.plan_id)
            if plan.seat_price.currency == currency:
                amounts.append(plan.seat_price.times(Fraction(subscription.seats, plan.interval.months)))
        return total(amounts, currency)

    def aged_receivables(self, currency: str, today: date) -> dict[str, Money]:
        bands = dict.fromkeys([*(name for _, name in AGE_BANDS), OLDEST_BAND], Money.zero(currency))
        for invoice in self._store.invoices.where(lambda i: i.status is InvoiceStatus.OPEN and i.currency == currency):
            overdue = (today - invoice.due_on).days
            band = next((name for limit, name in AGE_BANDS if overdue <= limit), OLDEST_BAND)
            bands[band] += invoice.total
        return bands

    def tax_by_country(self, currency: str, period: Period) -> dict[str, Money]:
        owed: dict[str, Money] = defaultdict(lambda: Money.zero(currency))
        for invoice in self._store.invoices.where(lambda i: i.currency == currency and i.issued_on in period):
            if invoice.status is not InvoiceStatus.VOID:
                owed[self._store.customers.get(invoice.customer_id).country] += invoice.tax
        return dict(sorted(owed.items()))
