"""Builds the services and connects them."""

from fulfilment.carriers import Carriers, Transport
from fulfilment.clock import Clock, system_clock
from fulfilment.counts import CycleCounts
from fulfilment.estimates import Estimates
from fulfilment.inventory import Inventory
from fulfilment.notifications import Notifier
from fulfilment.orders import Orders
from fulfilment.picking import Picking
from fulfilment.purchasing import Purchasing
from fulfilment.records import Records
from fulfilment.replenishment import Replenishment
from fulfilment.shipping import Shipping
from fulfilment.tracking import Tracking


class Fulfilment:
    def __init__(self, transport: Transport, webhook_secret: bytes, clock: Clock = system_clock) -> None:
        self.records = Records()
        self.notifier = Notifier()
        self.carriers = Carriers(transport)
        self.inventory = Inventory(clock)
        self.orders = Orders(self.records, self.inventory, self.notifier, clock)
        self.picking = Picking(self.records, self.inventory)
        self.shipping = Shipping(self.records, self.carriers, self.notifier, clock)
        self.tracking = Tracking(self.records, self.notifier, webhook_secret)
        self.purchasing = Purchasing(self.records, self.inventory)
        self.replenishment = Replenishment(self.inventory, self.purchasing, clock)
        self.counts = CycleCounts(self.records, self.inventory, clock)
        self.estimates = Estimates(self.records, self.inventory, clock)
