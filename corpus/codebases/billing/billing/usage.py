"""Metered usage, reported by the product and billed in arrears."""

from collections import Counter
from datetime import date

from billing.errors import InvalidRequest, InvalidState
from billing.models import SubscriptionStatus, UsageRecord
from billing.periods import Period
from billing.store import Store
from billing.subscriptions import current_period


class Meter:
    def __init__(self, store: Store) -> None:
        self._store = store

    def record(self, subscription_id: str, key: str, metric: str, quantity: int, day: date) -> UsageRecord:
        """Store one reading. Reporters retry, so a key that was seen before returns its first reading."""
        if quantity <= 0:
            raise InvalidRequest("a quantity must be positive")
        record_id = f"{subscription_id}/{key}"
        with self._store.transaction():
            if record_id in self._store.usage:
                return self._store.usage.get(record_id)
            subscription = self._store.subscriptions.get(subscription_id)
            plan = self._store.plans.get(subscription.plan_id)
            if subscription.status is SubscriptionStatus.CANCELLED:
                raise InvalidState("the subscription has ended")
            if all(price.metric != metric for price in plan.metered):
                raise InvalidRequest(f"{plan.name} does not meter {metric!r}")
            period = current_period(subscription, plan)
            if period is not None and day < period.start:
                raise InvalidState(f"usage of {day} has already been invoiced")
            return self._store.usage.add(UsageRecord(record_id, subscription_id, metric, quantity, day))

    def totals(self, subscription_id: str, period: Period) -> Counter[str]:
        quantities: Counter[str] = Counter()
        for record in self._store.usage.where(lambda r: r.subscription_id == subscription_id and r.day in period):
            quantities[record.metric] += record.quantity
        return quantities
