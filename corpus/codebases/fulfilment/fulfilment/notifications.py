"""Messages to customers. They are queued while locks are held, and sent later."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from fulfilment.models import Order

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 5
TEMPLATES = {
    "accepted": "We are getting order {order} ready.",
    "backordered": "Part of order {order} is out of stock. We will send it as soon as we can.",
    "cancelled": "Order {order} has been cancelled.",
    "dispatched": "Order {order} is on its way. Tracking: {tracking}.",
    "delayed": "The carrier reports a problem with parcel {tracking} of order {order}.",
    "delivered": "A shipment of order {order} has been delivered.",
}


@dataclass
class Message:
    customer_id: str
    text: str
    attempts: int = 0


class Notifier:
    def __init__(self) -> None:
        self.waiting: deque[Message] = deque()
        self.abandoned: list[Message] = []

    def queue(self, order: Order, template: str, **values: str) -> None:
        self.waiting.append(Message(order.customer_id, TEMPLATES[template].format(order=order.id, **values)))

    def drain(self, send: Callable[[str, str], None]) -> int:
        """Try each waiting message once. Only the mail worker calls this."""
        sent = 0
        for _ in range(len(self.waiting)):
            message = self.waiting.popleft()
            message.attempts += 1
            try:
                send(message.customer_id, message.text)
            except OSError:
                log.warning("could not reach customer %s", message.customer_id, exc_info=True)
                (self.waiting if message.attempts < MAX_ATTEMPTS else self.abandoned).append(message)
            else:
                sent += 1
        return sent
