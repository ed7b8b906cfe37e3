"""Signed delivery of events to merchants, at least once."""

import hmac
import logging
from collections.abc import Callable

from payments.clock import MINUTE, Clock
from payments.events import Outbox
from payments.merchants import Merchants

log = logging.getLogger(__name__)

TOLERANCE = 5 * MINUTE

# Posts a body with headers to a URL, and returns the HTTP status.
Transport = Callable[[str, bytes, dict[str, str]], int]


def sign(secret: str, timestamp: int, body: bytes) -> str:
    mac = hmac.new(secret.encode(), b"%d.%s" % (timestamp, body), "sha256")
    return f"{timestamp}.{mac.hexdigest()}"


def verify(secret: str, header: str, body: bytes, now: int) -> bool:
    """The check that a merchant's endpoint should make."""
    try:
        timestamp = int(header.partition(".")[0])
    except ValueError:
        return False
    expected = sign(secret, timestamp, body)
    return abs(now - timestamp) <= TOLERANCE and hmac.compare_digest(header.encode(), expected.encode())


def deliver_due(outbox: Outbox, merchants: Merchants, clock: Clock, transport: Transport) -> int:
    delivered = 0
    for event in outbox.due():
        merchant = merchants.get(event.merchant_id)
        if merchant.webhook_url is None:
            outbox.close(event)
            continue
        body = event.body()
        headers = {"Content-Type": "application/json", "Signature": sign(merchant.webhook_secret, clock.now(), body)}
        try:
            accepted = 200 <= transport(merchant.webhook_url, body, headers) < 300
        except OSError as error:
            log.info("delivery of %s failed: %s", event.id, error)
            accepted = False
        if accepted:
            outbox.close(event)
            delivered += 1
        else:
            outbox.postpone(event)
    return delivered
