"""The client of the label broker, which speaks to every carrier for us."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from fulfilment import customs, rates
from fulfilment.addresses import Address, Zone, zone_between
from fulfilment.errors import CarrierError
from fulfilment.models import Label, Speed
from fulfilment.packing import Parcel

Transport = Callable[[str, dict[str, Any]], dict[str, Any]]


class Carriers:
    """The broker keeps one label for each reference, and bills for it once a carrier has scanned it."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def buy_label(self, reference: str, parcel: Parcel, origin: Address, destination: Address, speed: Speed) -> Label:
        zone = zone_between(origin, destination)
        quote = rates.best_quote(parcel, zone, speed)
        request = {
            "reference": reference,
            "carrier": quote.service.carrier,
            "service": quote.service.code,
            "from": asdict(origin),
            "to": asdict(destination),
            "grams": parcel.grams,
            "sides_mm": parcel.box.size.sides,
            "dangerous_goods": parcel.hazardous,
            "customs": customs.declare(parcel) if zone is Zone.WORLD else None,
        }
        answer = self._call("labels.create", request)
        return Label(quote.service.carrier, quote.service.code, answer["tracking_number"], quote.price_cents)

    def submit_manifest(self, reference: str, carrier: str, tracking_numbers: list[str]) -> str:
        """Announce the parcels of one collection, and return the carrier's receipt.

        A repeated reference replaces the earlier list.
        """
        request = {"reference": reference, "carrier": carrier, "parcels": tracking_numbers}
        return str(self._call("manifests.put", request)["receipt"])

    def _call(self, operation: str, request: dict[str, Any]) -> dict[str, Any]:
        try:
            answer = self._transport(operation, request)
        except OSError as error:
            raise CarrierError(f"the label broker could not be reached: {error}") from error
        if "error" in answer:
            raise CarrierError(f"{operation} was refused: {answer['error']}")
        return answer
