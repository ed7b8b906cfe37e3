"""Stock by lot, and the holds that orders have on it."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from threading import RLock

from fulfilment.clock import Clock
from fulfilment.errors import InvalidRequest, InvalidState, OutOfStock
from fulfilment.registry import Registry
from fulfilment.warehouses import Bin

MIN_SHELF_LIFE = timedelta(days=30)


@dataclass
class Lot:
    id: str
    warehouse: str
    sku: str
    bin: Bin
    expires_on: date | None
    on_hand: int = 0
    held: int = 0
    quarantined: bool = False

    @property
    def free(self) -> int:
        return self.on_hand - self.held

    def sellable_on(self, day: date) -> bool:
        return not self.quarantined and (self.expires_on is None or self.expires_on >= day + MIN_SHELF_LIFE)


@dataclass(frozen=True)
class Hold:
    lot_id: str
    sku: str
    quantity: int


@dataclass(frozen=True)
class Movement:
    at: datetime
    lot_id: str
    change: int
    reason: str


class Inventory:
    def __init__(self, clock: Clock) -> None:
        self.lots: Registry[Lot] = Registry("lot", "L")
        self._clock = clock
        self._holds: dict[str, list[Hold]] = {}
        self._movements: list[Movement] = []
        self._lock = RLock()

    def receive(self, warehouse: str, sku: str, quantity: int, bin: Bin, expires_on: date | None = None) -> Lot:
        if quantity <= 0:
            raise InvalidRequest("a received quantity must be positive")
        with self._lock:
            lot = Lot(self.lots.new_id(), warehouse, sku, bin, expires_on)
            self._move(lot, quantity, "received")
            return self.lots.add(lot.id, lot)

    def available(self, warehouse: str, sku: str) -> int:
        with self._lock:
            return sum(lot.free for lot in self._sellable(warehouse, sku))

    def reserve(self, owner: str, warehouse: str, sku: str, quantity: int) -> None:
        """Hold stock for the owner, from the lots that expire first."""
        with self._lock:
            lots = self._sellable(warehouse, sku)
            available = sum(lot.free for lot in lots)
            if available < quantity:
                raise OutOfStock(sku, quantity, available)
            for lot in lots:
                if taken := min(lot.free, quantity):
                    lot.held += taken
                    quantity -= taken
                    self._holds.setdefault(owner, []).append(Hold(lot.id, sku, taken))

    def holds(self, owner: str) -> list[Hold]:
        with self._lock:
            return list(self._holds.get(owner, []))

    def release(self, owner: str) -> None:
        with self._lock:
            for hold in self._holds.pop(owner, []):
                self.lots[hold.lot_id].held -= hold.quantity

    def consume(self, owner: str) -> list[Hold]:
        """Take the owner's held stock off the shelves."""
        with self._lock:
            holds = self._holds.pop(owner, [])
            for hold in holds:
                lot = self.lots[hold.lot_id]
                lot.held -= hold.quantity
                self._move(lot, -hold.quantity, f"picked for {owner}")
            return holds

    def adjust(self, lot_id: str, quantity: int, reason: str) -> None:
        """Correct a lot to the quantity that is in its bin."""
        with self._lock:
            lot = self.lots[lot_id]
            if quantity < lot.held:
                raise InvalidState(f"orders hold {lot.held} of {lot.id}; release them first")
            self._move(lot, quantity - lot.on_hand, reason)

    def set_quarantine(self, lot_id: str, quarantined: bool) -> None:
        with self._lock:
            self.lots[lot_id].quarantined = quarantined

    def movements(self, since: datetime) -> list[Movement]:
        with self._lock:
            return [movement for movement in self._movements if movement.at >= since]

    def _sellable(self, warehouse: str, sku: str) -> list[Lot]:
        today = self._clock().date()
        lots = [lot for lot in self.lots if (lot.warehouse, lot.sku) == (warehouse, sku) and lot.sellable_on(today)]
        return sorted(lots, key=lambda lot: (lot.expires_on or date.max, lot.id))

    def _move(self, lot: Lot, change: int, reason: str) -> None:
        if change:
            lot.on_hand += change
            self._movements.append(Movement(self._clock(), lot.id, change, reason))
