"""Starting, changing and ending subscriptions."""

from datetime import date, timedelta

from billing.catalog import Catalog
from billing.errors import InvalidRequest, InvalidState
from billing.events import Outbox
from billing.models import Line, LineKind, Plan, Subscription, SubscriptionStatus
from billing.periods import Period, cycle
from billing.store import Store


def current_period(subscription: Subscription, plan: Plan) -> Period | None:
    """The latest period that was invoiced, or None before the first invoice."""
    if subscription.cycles_billed == 0:
        return None
    return cycle(subscription.anchor, plan.interval, subscription.cycles_billed - 1)


def next_period(subscription: Subscription, plan: Plan) -> Period:
    return cycle(subscription.anchor, plan.interval, subscription.cycles_billed)


class Subscriptions:
    def __init__(self, store: Store, catalog: Catalog, outbox: Outbox) -> None:
        self._store = store
        self._catalog = catalog
        self._outbox = outbox

    def start(self, customer_id: str, plan_id: str, seats: int, today: date) -> Subscription:
        """Subscribe a customer. Only a customer's first subscription has a trial."""
        with self._store.transaction():
            customer = self._store.customers.get(customer_id)
            plan = self._catalog.plan_for(customer, plan_id)
            _require_enough_seats(plan, seats)
            returning = bool(self._store.subscriptions.where(lambda s: s.customer_id == customer_id))
            trial_days = 0 if returning else plan.trial_days
            subscription = Subscription(
                id=self._store.next_id("sub"),
                customer_id=customer_id,
                plan_id=plan.id,
                seats=seats,
                anchor=today + timedelta(days=trial_days),
                status=SubscriptionStatus.TRIALING if trial_days else SubscriptionStatus.ACTIVE,
            )
            self._outbox.emit("subscription.started", subscription=subscription.id)
            return self._store.subscriptions.add(subscription)

    def set_seats(self, subscription_id: str, seats: int, today: date) -> Subscription:
        """Added seats are charged pro rata on the next invoice. Removed seats earn no credit."""
        with self._store.transaction():
            subscription = self._live(subscription_id)
            plan = self._store.plans.get(subscription.plan_id)
            _require_enough_seats(plan, seats)
            period = current_period(subscription, plan)
            added = seats - subscription.seats
            if added > 0 and period is not None and today in period:
                amount = plan.seat_price.times(added * period.share_remaining(today))
                rest = Period(today, period.end)
                subscription.pending_lines.append(Line(LineKind.PRORATION, "Added seats", amount, rest, added))
            subscription.seats = seats
            self._outbox.emit("subscription.seats_changed", subscription=subscription.id, seats=str(seats))
            return self._store.subscriptions.save(subscription)

    def cancel(self, subscription_id: str) -> Subscription:
        """End the subscription once the time that was paid for, or the trial, runs out."""
        with self._store.transaction():
            subscription = self._live(subscription_id)
            if not subscription.cancel_at_period_end:
                subscription.cancel_at_period_end = True
                self._outbox.emit("subscription.cancellation_scheduled", subscription=subscription.id)
            return self._store.subscriptions.save(subscription)

    def keep(self, subscription_id: str) -> Subscription:
        """Withdraw a cancellation that has not yet taken effect."""
        with self._store.transaction():
            subscription = self._live(subscription_id)
            subscription.cancel_at_period_end = False
            return self._store.subscriptions.save(subscription)

    def terminate(self, subscription_id: str, day: date) -> None:
        with self._store.transaction():
            subscription = self._store.subscriptions.get(subscription_id)
            if subscription.status is SubscriptionStatus.CANCELLED:
                return
            subscription.status = SubscriptionStatus.CANCELLED
            subscription.ended_on = day
            self._store.subscriptions.save(subscription)
            self._outbox.emit("subscription.ended", subscription=subscription.id)

    def _live(self, subscription_id: str) -> Subscription:
        subscription = self._store.subscriptions.get(subscription_id)
        if subscription.status is SubscriptionStatus.CANCELLED:
            raise InvalidState("the subscription has ended")
        return subscription


def _require_enough_seats(plan: Plan, seats: int) -> None:
    if seats < plan.min_seats:
        raise InvalidRequest(f"{plan.name} needs at least {plan.min_seats} seats")
