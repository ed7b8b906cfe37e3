"""Orders, and the shipments that fulfil them."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum

from fulfilment.addresses import Address
from fulfilment.errors import InvalidState
from fulfilment.inventory import Hold
from fulfilment.packing import Parcel


class Speed(StrEnum):
    STANDARD = "standard"
    EXPRESS = "express"


class OrderStatus(StrEnum):
    BACKORDERED = "backordered"
    ACCEPTED = "accepted"
    CANCELLED = "cancelled"


@dataclass
class Order:
    id: str
    customer_id: str
    address: Address
    items: Counter[str]
    speed: Speed
    placed_at: datetime
    status: OrderStatus = OrderStatus.BACKORDERED
    shipment_ids: list[str] = field(default_factory=list)


class Stage(StrEnum):
    ALLOCATED = "allocated"
    PICKING = "picking"
    PICKED = "picked"
    PACKED = "packed"
    DISPATCHED = "dispatched"
    DELIVERED = "delivered"
    CANCELLED = "cancelled"


NEXT_STAGES = {
    Stage.ALLOCATED: {Stage.PICKING, Stage.CANCELLED},
    Stage.PICKING: {Stage.PICKED, Stage.ALLOCATED},
    Stage.PICKED: {Stage.PACKED},
    Stage.PACKED: {Stage.DISPATCHED},
    Stage.DISPATCHED: {Stage.DELIVERED},
}


@dataclass(frozen=True)
class Label:
    carrier: str
    service: str
    tracking_number: str
    price_cents: int


class ScanKind(StrEnum):
    IN_TRANSIT = "in_transit"
    OUT_FOR_DELIVERY = "out_for_delivery"
    DELIVERED = "delivered"
    EXCEPTION = "exception"


@dataclass(frozen=True)
class Scan:
    id: str
    tracking_number: str
    kind: ScanKind
    at: datetime


@dataclass
class Shipment:
    id: str
    order_id: str
    warehouse: str
    items: Counter[str]
    dispatch_by: date
    stage: Stage = Stage.ALLOCATED
    picked: list[Hold] = field(default_factory=list)
    parcels: list[Parcel] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    dispatched_at: datetime | None = None
    scans: list[Scan] = field(default_factory=list)

    def require(self, stage: Stage) -> None:
        if self.stage is not stage:
            raise InvalidState(f"{self.id} is {self.stage}, not {stage}")

    def advance(self, stage: Stage) -> None:
        if stage not in NEXT_STAGES.get(self.stage, ()):
            raise InvalidState(f"{self.id} cannot go from {self.stage} to {stage}")
        self.stage = stage
