"""Taking a lot off sale, and finding out where its units went."""

from dataclasses import dataclass, field

from fulfilment.inventory import Inventory
from fulfilment.records import Records


@dataclass
class Recall:
    lot_id: str
    shipments_to_stop: list[str] = field(default_factory=list)
    customers_to_warn: set[str] = field(default_factory=set)


def recall(records: Records, inventory: Inventory, lot_id: str) -> Recall:
    """Quarantine the lot. A supervisor stops the shipments that are listed, and support warns the customers."""
    found = Recall(lot_id)
    with records.lock:
        inventory.set_quarantine(lot_id, True)
        for shipment in records.shipments:
            if all(hold.lot_id != lot_id for hold in (*shipment.picked, *inventory.holds(shipment.id))):
                continue
            if shipment.dispatched_at is None:
                found.shipments_to_stop.append(shipment.id)
            else:
                found.customers_to_warn.add(records.orders[shipment.order_id].customer_id)
    return found
