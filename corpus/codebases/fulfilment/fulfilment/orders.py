"""Accepting, backordering and cancelling orders."""

from collections import Counter
from collections.abc import Iterable

from fulfilment.addresses import Address
from fulfilment.clock import Clock
from fulfilment.errors import InvalidRequest, InvalidState, NotFound, OutOfStock
from fulfilment.inventory import Inventory
from fulfilment.models import Order, OrderStatus, Shipment, Speed, Stage
from fulfilment.notifications import Notifier
from fulfilment.records import Records
from fulfilment.sourcing import plan_sources

MAX_UNITS = 500


class Orders:
    def __init__(self, records: Records, inventory: Inventory, notifier: Notifier, clock: Clock) -> None:
        self._records = records
        self._inventory = inventory
        self._notifier = notifier
        self._clock = clock

    def place(
        self,
        order_id: str,
        customer_id: str,
        address: Address,
        lines: Iterable[tuple[str, int]],
        speed: Speed = Speed.STANDARD,
    ) -> Order:
        """The shop chooses the id, and may send the same order again."""
        items = self._merge(lines)
        with self._records.lock:
            if order_id in self._records.orders:
                order = self._records.orders[order_id]
                if (order.customer_id, order.items) != (customer_id, items):
                    raise InvalidRequest(f"{order_id} was already placed with other contents")
                return order
            order = Order(order_id, customer_id, address, items, speed, self._clock())
            self._records.orders.add(order_id, order)
            if not self._allocate(order):
                self._notifier.queue(order, "backordered")
            return order

    def owned_by(self, customer_id: str, order_id: str) -> Order:
        order = self._records.orders[order_id]
        if order.customer_id != customer_id:
            raise NotFound("order", order_id)
        return order

    def cancel(self, customer_id: str, order_id: str) -> None:
        with self._records.lock:
            order = self.owned_by(customer_id, order_id)
            if order.status is OrderStatus.CANCELLED:
                return
            shipments = self._records.shipments_of(order)
            if any(shipment.stage is not Stage.ALLOCATED for shipment in shipments):
                raise InvalidState("picking has begun, so the order can no longer be cancelled")
            for shipment in shipments:
                shipment.advance(Stage.CANCELLED)
                self._inventory.release(shipment.id)
            order.status = OrderStatus.CANCELLED
            self._notifier.queue(order, "cancelled")

    def fill_backorders(self) -> list[Order]:
        """Try the waiting orders again, oldest first."""
        with self._records.lock:
            waiting = [order for order in self._records.orders if order.status is OrderStatus.BACKORDERED]
            return [order for order in sorted(waiting, key=lambda order: order.placed_at) if self._allocate(order)]

    def _merge(self, lines: Iterable[tuple[str, int]]) -> Counter[str]:
        items: Counter[str] = Counter()
        for sku, quantity in lines:
            if quantity <= 0:
                raise InvalidRequest(f"the quantity of {sku} must be positive")
            items[self._records.products[sku].sku] += quantity
        if not 0 < items.total() <= MAX_UNITS:
            raise InvalidRequest(f"an order has 1 to {MAX_UNITS} units")
        return items

    def _allocate(self, order: Order) -> bool:
        shipments: list[Shipment] = []
        try:
            sources = plan_sources(order.items, order.address, self._records.warehouses, self._inventory)
            for code, items in sources.items():
                dispatch_by = self._records.warehouses[code].dispatch_day(self._clock())
                shipment = Shipment(self._records.shipments.new_id(), order.id, code, items, dispatch_by)
                shipments.append(shipment)
                for sku, quantity in items.items():
                    self._inventory.reserve(shipment.id, code, sku, quantity)
        except OutOfStock:
            for shipment in shipments:
                self._inventory.release(shipment.id)
            return False
        for shipment in shipments:
            self._records.shipments.add(shipment.id, shipment)
            order.shipment_ids.append(shipment.id)
        order.status = OrderStatus.ACCEPTED
        self._notifier.queue(order, "accepted")
        return True
