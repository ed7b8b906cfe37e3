"""The plans on sale."""

from billing.errors import InvalidRequest, InvalidState
from billing.models import Customer, Plan
from billing.store import Store

MAX_TRIAL_DAYS = 90


class Catalog:
    def __init__(self, store: Store) -> None:
        self._store = store

    def publish(self, plan: Plan) -> Plan:
        if plan.seat_price.minor < 0:
            raise InvalidRequest("a seat price cannot be negative")
        if plan.min_seats < 1:
            raise InvalidRequest("a plan needs at least one seat")
        if not 0 <= plan.trial_days <= MAX_TRIAL_DAYS:
            raise InvalidRequest(f"a trial lasts at most {MAX_TRIAL_DAYS} days")
        metrics = [price.metric for price in plan.metered]
        if len(metrics) != len(set(metrics)):
            raise InvalidRequest("a metric can be priced only once")
        return self._store.plans.add(plan)

    def retire(self, plan_id: str) -> None:
        """Stop selling a plan. Those who already subscribe to it keep it."""
        with self._store.transaction():
            plan = self._store.plans.get(plan_id)
            plan.retired = True
            self._store.plans.save(plan)

    def on_sale(self, currency: str) -> list[Plan]:
        plans = self._store.plans.where(lambda plan: not plan.retired and plan.seat_price.currency == currency)
        return sorted(plans, key=lambda plan: (plan.interval.months, plan.seat_price.minor))

    def plan_for(self, customer: Customer, plan_id: str) -> Plan:
        """The plan, provided that this customer may buy it."""
        plan = self._store.plans.get(plan_id)
        if plan.retired:
            raise InvalidState(f"{plan.name} is no longer on sale")
        if plan.seat_price.currency != customer.currency:
            raise InvalidRequest(f"{plan.name} is not sold in {customer.currency}")
        return plan
