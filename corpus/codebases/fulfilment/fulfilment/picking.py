"""Pick waves: one walk through the warehouse that gathers several shipments."""

from dataclasses import dataclass, field

from fulfilment.errors import InvalidRequest, InvalidState
from fulfilment.inventory import Inventory
from fulfilment.models import Shipment, Speed, Stage
from fulfilment.records import Records
from fulfilment.registry import Registry
from fulfilment.warehouses import Bin

TOTES_PER_CART = 12


@dataclass
class Pick:
    bin: Bin
    sku: str
    quantity: int
    tote: int
    done: bool = False


@dataclass
class Wave:
    id: str
    warehouse: str
    picker: str
    shipment_ids: list[str]
    picks: list[Pick] = field(default_factory=list)
    closed: bool = False


class Picking:
    def __init__(self, records: Records, inventory: Inventory) -> None:
        self.waves: Registry[Wave] = Registry("wave", "W")
        self._records = records
        self._inventory = inventory

    def start_wave(self, warehouse: str, picker: str) -> Wave | None:
        """Fill a cart with the most urgent shipments, or return None if none is waiting."""
        with self._records.lock:
            waiting = [s for s in self._records.shipments if s.warehouse == warehouse and s.stage is Stage.ALLOCATED]
            chosen = sorted(waiting, key=self._urgency)[:TOTES_PER_CART]
            if not chosen:
                return None
            wave = Wave(self.waves.new_id(), warehouse, picker, [shipment.id for shipment in chosen])
            for tote, shipment in enumerate(chosen, start=1):
                shipment.advance(Stage.PICKING)
                for hold in self._inventory.holds(shipment.id):
                    wave.picks.append(Pick(self._inventory.lots[hold.lot_id].bin, hold.sku, hold.quantity, tote))
            wave.picks.sort(key=lambda pick: pick.bin.walking_order)
            return self.waves.add(wave.id, wave)

    def confirm(self, wave_id: str, position: int, scanned_sku: str) -> None:
        with self._records.lock:
            wave = self._open(wave_id)
            if not 0 <= position < len(wave.picks):
                raise InvalidRequest(f"{wave.id} has no pick {position}")
            pick = wave.picks[position]
            if scanned_sku != pick.sku:
                raise InvalidRequest(f"scanned {scanned_sku}, but {pick.bin} should give {pick.sku}")
            pick.done = True

    def close(self, wave_id: str) -> list[Shipment]:
        """Send complete totes on to packing. The others are put back, and wait for another wave."""
        with self._records.lock:
            wave = self._open(wave_id)
            short = {pick.tote for pick in wave.picks if not pick.done}
            complete = []
            for tote, shipment_id in enumerate(wave.shipment_ids, start=1):
                shipment = self._records.shipments[shipment_id]
                if tote in short:
                    shipment.advance(Stage.ALLOCATED)
                else:
                    shipment.picked = self._inventory.consume(shipment.id)
                    shipment.advance(Stage.PICKED)
                    complete.append(shipment)
            wave.closed = True
            return complete

    def _open(self, wave_id: str) -> Wave:
        wave = self.waves[wave_id]
        if wave.closed:
            raise InvalidState(f"{wave.id} is closed")
        return wave

    def _urgency(self, shipment: Shipment) -> tuple[object, ...]:
        order = self._records.orders[shipment.order_id]
        return shipment.dispatch_by, order.speed is not Speed.EXPRESS, order.placed_at
