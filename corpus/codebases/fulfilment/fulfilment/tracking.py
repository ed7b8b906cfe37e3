"""Scans that the carriers report through the broker's webhook."""

import hashlib
import hmac
import json
from datetime import UTC, datetime

from fulfilment.errors import InvalidRequest, NotFound
from fulfilment.models import Scan, ScanKind, Shipment, Stage
from fulfilment.notifications import Notifier
from fulfilment.records import Records


class Tracking:
    def __init__(self, records: Records, notifier: Notifier, webhook_secret: bytes) -> None:
        self._records = records
        self._notifier = notifier
        self._secret = webhook_secret

    def handle_webhook(self, body: bytes, signature: str) -> None:
        expected = hmac.new(self._secret, body, hashlib.sha256).hexdigest()
        if not hmac.compare_digest(expected.encode(), signature.encode()):
            raise InvalidRequest("the webhook's signature is wrong")
        self.record(_parse_scan(body))

    def record(self, scan: Scan) -> None:
        """Depots upload their scanners in batches, so a scan can come twice, late, or after a later one."""
        with self._records.lock:
            shipment = self.shipment_for(scan.tracking_number)
            if any(seen.id == scan.id for seen in shipment.scans):
                return
            shipment.scans.append(scan)
            order = self._records.orders[shipment.order_id]
            if shipment.stage is not Stage.DISPATCHED:
                return
            if _all_delivered(shipment):
                shipment.advance(Stage.DELIVERED)
                self._notifier.queue(order, "delivered")
            elif scan.kind is ScanKind.EXCEPTION:
                self._notifier.queue(order, "delayed", tracking=scan.tracking_number)

    def shipment_for(self, tracking_number: str) -> Shipment:
        for shipment in self._records.shipments:
            if any(label.tracking_number == tracking_number for label in shipment.labels):
                return shipment
        raise NotFound("parcel", tracking_number)


def _all_delivered(shipment: Shipment) -> bool:
    delivered = {scan.tracking_number for scan in shipment.scans if scan.kind is ScanKind.DELIVERED}
    return all(label.tracking_number in delivered for label in shipment.labels)


def _parse_scan(body: bytes) -> Scan:
    try:
        fields = json.loads(body)
        at = datetime.fromisoformat(fields["at"])
        if at.tzinfo is None:
            raise ValueError("the time has no offset")
        return Scan(fields["id"], fields["tracking_number"], ScanKind(fields["kind"]), at.astimezone(UTC))
    except (KeyError, TypeError, ValueError) as error:
        raise InvalidRequest(f"unreadable scan: {error}") from error
