"""Choosing which warehouses fill an order."""

from collections import Counter
from collections.abc import Iterable

from fulfilment.addresses import Address, zone_between
from fulfilment.errors import OutOfStock
from fulfilment.inventory import Inventory
from fulfilment.warehouses import Warehouse


def plan_sources(
    items: Counter[str], destination: Address, warehouses: Iterable[Warehouse], inventory: Inventory
) -> dict[str, Counter[str]]:
    """Items by warehouse code. Takes the warehouse that covers most, then the nearest, until nothing is left."""
    candidates = sorted(
        warehouses, key=lambda warehouse: (zone_between(warehouse.address, destination), warehouse.code)
    )
    stock = {
        warehouse.code: Counter({sku: inventory.available(warehouse.code, sku) for sku in items})
        for warehouse in candidates
    }
    for sku, wanted in items.items():
        available = sum(shelf[sku] for shelf in stock.values())
        if available < wanted:
            raise OutOfStock(sku, wanted, available)

    sources = {}
    missing = items.copy()
    while missing:
        coverage = {code: shelf & missing for code, shelf in stock.items()}
        best, covered = max(coverage.items(), key=lambda entry: entry[1].total())
        sources[best] = covered
        missing -= covered
        del stock[best]
    return sources
