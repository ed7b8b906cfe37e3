"""Carrier services, what they cost, and which one a parcel takes."""

from dataclasses import dataclass

from fulfilment.addresses import Zone
from fulfilment.errors import Unshippable
from fulfilment.models import Speed
from fulfilment.packing import Parcel

EXPRESS_DAYS = 2
HAZARD_SURCHARGE_CENTS = 650
MM3_PER_VOLUMETRIC_GRAM = 5_000


@dataclass(frozen=True)
class Tariff:
    base_cents: int
    cents_per_kg: int
    transit_days: int


@dataclass(frozen=True)
class Service:
    carrier: str
    code: str
    tariffs: dict[Zone, Tariff]
    max_grams: int
    by_air: bool = False


@dataclass(frozen=True)
class Quote:
    service: Service
    price_cents: int
    transit_days: int


SERVICES = (
    Service("post", "packet", {Zone.DOMESTIC: Tariff(340, 30, 2), Zone.UNION: Tariff(690, 110, 5)}, 5_000),
    Service(
        "road",
        "ground",
        {Zone.DOMESTIC: Tariff(520, 18, 2), Zone.UNION: Tariff(880, 45, 4), Zone.WORLD: Tariff(2_100, 160, 12)},
        31_500,
    ),
    Service(
        "air",
        "priority",
        {Zone.DOMESTIC: Tariff(1_150, 60, 1), Zone.UNION: Tariff(1_900, 190, 1), Zone.WORLD: Tariff(3_400, 520, 2)},
        30_000,
        by_air=True,
    ),
)


def chargeable_kg(parcel: Parcel, service: Service) -> int:
    """Started kilograms. Air freight charges for bulk where that exceeds weight."""
    grams = parcel.grams
    if service.by_air:
        grams = max(grams, parcel.box.size.volume_mm3 // MM3_PER_VOLUMETRIC_GRAM)
    return -(-grams // 1000)


def quotes(parcel: Parcel, zone: Zone) -> list[Quote]:
    found = []
    for service in SERVICES:
        tariff = service.tariffs.get(zone)
        if tariff is None or parcel.grams > service.max_grams or (parcel.hazardous and service.by_air):
            continue
        price = tariff.base_cents + tariff.cents_per_kg * chargeable_kg(parcel, service)
        if parcel.hazardous:
            price += HAZARD_SURCHARGE_CENTS
        found.append(Quote(service, price, tariff.transit_days))
    return found


def best_quote(parcel: Parcel, zone: Zone, speed: Speed) -> Quote:
    """The cheapest service that is fast enough; failing that, the fastest there is."""
    offers = quotes(parcel, zone)
    if not offers:
        raise Unshippable(f"no service takes this parcel to the {zone.name.lower()} zone")
    if speed is Speed.EXPRESS:
        limit = max(EXPRESS_DAYS, min(offer.transit_days for offer in offers))
        offers = [offer for offer in offers if offer.transit_days <= limit]
    return min(offers, key=lambda offer: (offer.price_cents, offer.transit_days))
