"""Cycle counts: checking a few lots every day instead of closing for a stocktake."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from fulfilment.clock import Clock
from fulfilment.errors import InvalidRequest, InvalidState
from fulfilment.inventory import Inventory, Lot
from fulfilment.models import Stage
from fulfilment.records import Records

VALUABLE_LOT_CENTS = 100_000
VALUABLE_EVERY = timedelta(days=30)
ORDINARY_EVERY = timedelta(days=180)
SECOND_OPINION_CENTS = 10_000


@dataclass(frozen=True)
class Count:
    lot_id: str
    counter: str
    expected: int
    found: int
    at: datetime

    def confirms(self, earlier: "Count") -> bool:
        return self.counter != earlier.counter and (self.expected, self.found) == (earlier.expected, earlier.found)


class CycleCounts:
    def __init__(self, records: Records, inventory: Inventory, clock: Clock) -> None:
        self._records = records
        self._inventory = inventory
        self._clock = clock
        self._accepted: dict[str, Count] = {}
        self._disputed: dict[str, Count] = {}

    def due(self, warehouse: str, limit: int) -> list[Lot]:
        """Today's round in walking order. Disputed lots get a place in it before any other."""
        with self._records.lock:
            lots = [lot for lot in self._inventory.lots if lot.warehouse == warehouse and self._is_due(lot)]
            chosen = sorted(lots, key=lambda lot: lot.id not in self._disputed)[:limit]
        return sorted(chosen, key=lambda lot: lot.bin.walking_order)

    def submit(self, lot_id: str, counter: str, found: int) -> bool:
        """Book a count and return True, or return False if a colleague must confirm a large difference."""
        if found < 0:
            raise InvalidRequest("a count cannot be negative")
        with self._records.lock:
            lot = self._inventory.lots[lot_id]
            if self._is_being_picked(lot):
                raise InvalidState(f"some of {lot.id} may be on a cart; count it when the wave has closed")
            count = Count(lot.id, counter, lot.on_hand, found, self._clock())
            earlier = self._disputed.get(lot.id)
            large = self._value(lot, abs(found - lot.on_hand)) >= SECOND_OPINION_CENTS
            if large and not (earlier and count.confirms(earlier)):
                self._disputed[lot.id] = count
                return False
            self._inventory.adjust(lot.id, found, f"counted by {counter}")
            self._disputed.pop(lot.id, None)
            self._accepted[lot.id] = count
            return True

    def _is_due(self, lot: Lot) -> bool:
        if lot.id in self._disputed:
            return True
        last = self._accepted.get(lot.id)
        every = VALUABLE_EVERY if self._value(lot, lot.on_hand) >= VALUABLE_LOT_CENTS else ORDINARY_EVERY
        return lot.on_hand > 0 and (last is None or self._clock() - last.at >= every)

    def _is_being_picked(self, lot: Lot) -> bool:
        picking = (shipment for shipment in self._records.shipments if shipment.stage is Stage.PICKING)
        return any(hold.lot_id == lot.id for shipment in picking for hold in self._inventory.holds(shipment.id))

    def _value(self, lot: Lot, quantity: int) -> int:
        return self._records.products[lot.sku].value_cents * quantity
