"""Coupons, and the discounts that they give."""

from datetime import date
from fractions import Fraction

from billing.errors import InvalidRequest, InvalidState
from billing.models import Coupon, SubscriptionStatus
from billing.money import Money
from billing.store import Store


def discount(coupon: Coupon, amount: Money) -> Money:
    """What the coupon takes off the amount: never more than all of it."""
    if coupon.amount_off is not None:
        return min(coupon.amount_off, amount)
    return amount.times(Fraction(coupon.percent_off or 0, 100))


def is_spent(coupon: Coupon, cycles_used: int) -> bool:
    return coupon.cycles is not None and cycles_used >= coupon.cycles


class Coupons:
    def __init__(self, store: Store) -> None:
        self._store = store

    def create(self, coupon: Coupon) -> Coupon:
        if (coupon.percent_off is None) == (coupon.amount_off is None):
            raise InvalidRequest("a coupon takes off either a percentage or an amount")
        if coupon.percent_off is not None and not 0 < coupon.percent_off <= 100:
            raise InvalidRequest("a percentage runs from 1 to 100")
        if coupon.amount_off is not None and coupon.amount_off.minor <= 0:
            raise InvalidRequest("the amount must be positive")
        if coupon.cycles is not None and coupon.cycles < 1:
            raise InvalidRequest("a coupon lasts at least one cycle")
        coupon.id = coupon.id.strip().upper()
        return self._store.coupons.add(coupon)

    def redeem(self, subscription_id: str, code: str, today: date) -> None:
        with self._store.transaction():
            coupon = self._store.coupons.get(code.strip().upper())
            subscription = self._store.subscriptions.get(subscription_id)
            customer = self._store.customers.get(subscription.customer_id)
            if subscription.status is SubscriptionStatus.CANCELLED:
                raise InvalidState("the subscription has ended")
            if subscription.coupon_id is not None:
                raise InvalidState("a subscription takes one coupon in its life")
            if coupon.last_day is not None and today > coupon.last_day:
                raise InvalidState(f"{coupon.id} has expired")
            if coupon.amount_off is not None and coupon.amount_off.currency != customer.currency:
                raise InvalidRequest(f"{coupon.id} is not valid in {customer.currency}")
            subscription.coupon_id = coupon.id
            self._store.subscriptions.save(subscription)
