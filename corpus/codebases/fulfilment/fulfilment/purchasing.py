"""Purchase orders, and receiving the goods that suppliers send."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from threading import Lock

from fulfilment.errors import InvalidRequest, InvalidState
from fulfilment.inventory import Inventory, Lot
from fulfilment.records import Records
from fulfilment.registry import Registry
from fulfilment.warehouses import Bin

OVER_DELIVERY_PERCENT = 5


@dataclass
class PurchaseOrder:
    id: str
    supplier: str
    warehouse: str
    ordered: Counter[str]
    received: Counter[str] = field(default_factory=Counter)
    closed: bool = False

    @property
    def outstanding(self) -> Counter[str]:
        return Counter() if self.closed else self.ordered - self.received


class Purchasing:
    def __init__(self, records: Records, inventory: Inventory) -> None:
        self.orders: Registry[PurchaseOrder] = Registry("purchase order", "PO")
        self._records = records
        self._inventory = inventory
        self._lock = Lock()

    def order(self, supplier: str, warehouse_code: str, quantities: Mapping[str, int]) -> PurchaseOrder:
        warehouse = self._records.warehouses[warehouse_code]
        if not quantities or min(quantities.values()) <= 0:
            raise InvalidRequest("a purchase order needs positive quantities")
        ordered = Counter({self._records.products[sku].sku: quantity for sku, quantity in quantities.items()})
        purchase = PurchaseOrder(self.orders.new_id(), supplier, warehouse.code, ordered)
        return self.orders.add(purchase.id, purchase)

    def receive(self, purchase_id: str, sku: str, quantity: int, bin: Bin, expires_on: date | None = None) -> Lot:
        if self._records.products[sku].perishable and expires_on is None:
            raise InvalidRequest(f"{sku} is perishable, so it needs an expiry date")
        with self._lock:
            purchase = self.orders[purchase_id]
            if purchase.closed:
                raise InvalidState(f"{purchase.id} is closed")
            limit = purchase.ordered[sku] * (100 + OVER_DELIVERY_PERCENT) // 100
            if purchase.received[sku] + quantity > limit:
                raise InvalidRequest(f"{purchase.id} allows at most {limit} of {sku}")
            lot = self._inventory.receive(purchase.warehouse, sku, quantity, bin, expires_on)
            purchase.received[sku] += quantity
            purchase.closed = not purchase.outstanding
            return lot

    def close_short(self, purchase_id: str) -> None:
        """Give up on whatever the supplier has not delivered."""
        with self._lock:
            self.orders[purchase_id].closed = True

    def on_order(self, warehouse: str, sku: str) -> int:
        with self._lock:
            return sum(purchase.outstanding[sku] for purchase in self.orders if purchase.warehouse == warehouse)
