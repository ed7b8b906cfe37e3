"""The records that the services share."""

from threading import RLock

from fulfilment.models import Order, Shipment
from fulfilment.products import Product
from fulfilment.registry import Registry
from fulfilment.warehouses import Warehouse


class Records:
    def __init__(self) -> None:
        self.products: Registry[Product] = Registry("product")
        self.warehouses: Registry[Warehouse] = Registry("warehouse")
        self.orders: Registry[Order] = Registry("order")
        self.shipments: Registry[Shipment] = Registry("shipment", "S")
        # Held while an order or a shipment changes. It is always taken before the inventory's own lock.
        self.lock = RLock()

    def shipments_of(self, order: Order) -> list[Shipment]:
        return [self.shipments[shipment_id] for shipment_id in order.shipment_ids]
