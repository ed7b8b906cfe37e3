"""The packing bench and the loading dock."""

from fulfilment.carriers import Carriers
from fulfilment.clock import Clock
from fulfilment.models import Shipment, Stage
from fulfilment.notifications import Notifier
from fulfilment.packing import pack
from fulfilment.records import Records


class Shipping:
    def __init__(self, records: Records, carriers: Carriers, notifier: Notifier, clock: Clock) -> None:
        self._records = records
        self._carriers = carriers
        self._notifier = notifier
        self._clock = clock

    def pack(self, shipment_id: str) -> Shipment:
        """Box a picked shipment and buy its labels. If that fails, it stays picked and can be tried again."""
        shipment = self._records.shipments[shipment_id]
        shipment.require(Stage.PICKED)
        order = self._records.orders[shipment.order_id]
        origin = self._records.warehouses[shipment.warehouse].address
        parcels = pack(self._records.products[sku] for sku in shipment.items.elements())
        labels = [
            self._carriers.buy_label(f"{shipment.id}/{number}", parcel, origin, order.address, order.speed)
            for number, parcel in enumerate(parcels, start=1)
        ]
        with self._records.lock:
            shipment.advance(Stage.PACKED)
            shipment.parcels = parcels
            shipment.labels = labels
        return shipment

    def dispatch(self, shipment_id: str) -> Shipment:
        with self._records.lock:
            shipment = self._records.shipments[shipment_id]
            shipment.advance(Stage.DISPATCHED)
            shipment.dispatched_at = self._clock()
            numbers = ", ".join(label.tracking_number for label in shipment.labels)
            self._notifier.queue(self._records.orders[shipment.order_id], "dispatched", tracking=numbers)
            return shipment

    def overdue(self, warehouse_code: str) -> list[Shipment]:
        """Shipments that should have left on an earlier day."""
        today = self._records.warehouses[warehouse_code].local_date(self._clock())
        with self._records.lock:
            return [
                shipment
                for shipment in self._records.shipments
                if shipment.warehouse == warehouse_code
                and shipment.stage is not Stage.CANCELLED
                and shipment.dispatched_at is None
                and shipment.dispatch_by < today
            ]
