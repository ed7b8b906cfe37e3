"""The delivery date and shipping cost that the shop shows at checkout."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from fulfilment.addresses import Address, Zone, zone_between
from fulfilment.clock import Clock
from fulfilment.errors import InvalidRequest
from fulfilment.inventory import Inventory
from fulfilment.models import Speed
from fulfilment.packing import pack
from fulfilment.rates import best_quote
from fulfilment.records import Records
from fulfilment.sourcing import plan_sources

CUSTOMS_DAYS = 1


@dataclass(frozen=True)
class Estimate:
    speed: Speed
    parcels: int
    cost_cents: int
    first_arrival: date
    last_arrival: date


class Estimates:
    def __init__(self, records: Records, inventory: Inventory, clock: Clock) -> None:
        self._records = records
        self._inventory = inventory
        self._clock = clock

    def options(self, items: Counter[str], destination: Address) -> list[Estimate]:
        """Standard delivery, and express if it would really complete the order sooner. Nothing is held."""
        if not items or min(items.values()) <= 0:
            raise InvalidRequest("a basket needs positive quantities")
        sources = plan_sources(items, destination, self._records.warehouses, self._inventory)
        standard = self._estimate(sources, destination, Speed.STANDARD)
        express = self._estimate(sources, destination, Speed.EXPRESS)
        return [standard, express] if express.last_arrival < standard.last_arrival else [standard]

    def _estimate(self, sources: dict[str, Counter[str]], destination: Address, speed: Speed) -> Estimate:
        cost, arrivals = 0, []
        for code, items in sources.items():
            warehouse = self._records.warehouses[code]
            zone = zone_between(warehouse.address, destination)
            leaves = warehouse.dispatch_day(self._clock())
            for parcel in pack(self._records.products[sku] for sku in items.elements()):
                quote = best_quote(parcel, zone, speed)
                days = quote.transit_days + (CUSTOMS_DAYS if zone is Zone.WORLD else 0)
                cost += quote.price_cents
                arrivals.append(warehouse.add_working_days(leaves, days))
        return Estimate(speed, len(arrivals), cost, min(arrivals), max(arrivals))
