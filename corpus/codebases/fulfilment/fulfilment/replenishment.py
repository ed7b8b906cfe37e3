"""Suggesting what to buy, from recent demand."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from fulfilment.clock import Clock
from fulfilment.inventory import Inventory
from fulfilment.purchasing import Purchasing

HISTORY_DAYS = 28
SAFETY_DAYS = 7
ORDER_EVERY_DAYS = 14


@dataclass(frozen=True)
class Suggestion:
    sku: str
    quantity: int
    days_of_cover: float


class Replenishment:
    def __init__(self, inventory: Inventory, purchasing: Purchasing, clock: Clock) -> None:
        self._inventory = inventory
        self._purchasing = purchasing
        self._clock = clock

    def demand(self, warehouse: str) -> Counter[str]:
        picked: Counter[str] = Counter()
        for movement in self._inventory.movements(self._clock() - timedelta(days=HISTORY_DAYS)):
            lot = self._inventory.lots[movement.lot_id]
            if lot.warehouse == warehouse and movement.reason.startswith("picked"):
                picked[lot.sku] -= movement.change
        return picked

    def suggest(self, warehouse: str, lead_days: int) -> list[Suggestion]:
        """Products that would run into their safety stock before a new order could arrive, the most urgent first."""
        suggestions = []
        for sku, picked in self.demand(warehouse).items():
            daily = picked / HISTORY_DAYS
            position = self._inventory.available(warehouse, sku) + self._purchasing.on_order(warehouse, sku)
            if position < daily * (lead_days + SAFETY_DAYS):
                target = math.ceil(daily * (lead_days + SAFETY_DAYS + ORDER_EVERY_DAYS))
                suggestions.append(Suggestion(sku, target - position, position / daily))
        return sorted(suggestions, key=lambda suggestion: suggestion.days_of_cover)
