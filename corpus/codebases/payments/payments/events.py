"""The outbox: events are written in the same transaction as the change that they describe."""

import json
from dataclasses import dataclass

from payments.clock import HOUR, MINUTE, Clock
from payments.db import Database
from payments.ids import new_id

REDELIVERY_DELAYS = (MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, 24 * HOUR)


@dataclass(frozen=True)
class Event:
    id: str
    merchant_id: str
    type: str
    data: dict
    attempts: int

    def body(self) -> bytes:
        return json.dumps({"id": self.id, "type": self.type, "data": self.data}, sort_keys=True).encode()


class Outbox:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def publish(self, merchant_id: str, event_type: str, data: dict) -> None:
        now = self._clock.now()
        self._db.insert(
            "events",
            id=new_id("evt"),
            merchant_id=merchant_id,
            type=event_type,
            data=json.dumps(data),
            due_at=now,
            created_at=now,
        )

    def due(self, limit: int = 200) -> list[Event]:
        rows = self._db.all("SELECT * FROM events WHERE due_at <= ? ORDER BY seq LIMIT ?", self._clock.now(), limit)
        return [Event(r["id"], r["merchant_id"], r["type"], json.loads(r["data"]), r["attempts"]) for r in rows]

    def close(self, event: Event) -> None:
        self._db.execute("UPDATE events SET due_at = NULL WHERE id = ?", event.id)

    def postpone(self, event: Event) -> None:
        """Schedule another attempt, or give up once the delays are used up."""
        exhausted = event.attempts >= len(REDELIVERY_DELAYS)
        due_at = None if exhausted else self._clock.now() + REDELIVERY_DELAYS[event.attempts]
        self._db.execute("UPDATE events SET attempts = attempts + 1, due_at = ? WHERE id = ?", due_at, event.id)
