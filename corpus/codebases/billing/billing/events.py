"""A transactional outbox: an event is stored with the write that caused it, and published later."""

import logging
from collections.abc import Callable

from billing.models import Event
from billing.store import Store

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, store: Store) -> None:
        self._store = store

    def emit(self, topic: str, **payload: str) -> None:
        self._store.events.add(Event(self._store.next_id("evt"), topic, payload))

    def pending(self) -> list[Event]:
        return self._store.events.where(lambda event: not event.delivered)

    def flush(self, publish: Callable[[Event], None]) -> int:
        """Publish in order, at least once. A failure stops the flush, so that no event overtakes another."""
        delivered = 0
        for event in self.pending():
            try:
                publish(event)
            except OSError:
                log.warning("could not publish %s; it stays in the outbox", event.id, exc_info=True)
                break
            event.delivered = True
            self._store.events.save(event)
            delivered += 1
        return delivered
