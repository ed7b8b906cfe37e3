"""Replays the first response when a client repeats a request under the same key."""

import json
from collections.abc import Callable

from payments.clock import DAY, Clock
from payments.db import Database
from payments.errors import Conflict, InvalidRequest, PaymentsError
from payments.ids import digest

RETENTION = DAY
MAX_KEY_LENGTH = 255


class IdempotencyKeys:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def run(self, merchant_id: str, key: str, request: object, action: Callable[[], dict]) -> dict:
        """Run `action` once for this key. An expected failure frees the key, so the client can try again."""
        if not 0 < len(key) <= MAX_KEY_LENGTH:
            raise InvalidRequest(f"an idempotency key has 1 to {MAX_KEY_LENGTH} characters")
        fingerprint = digest(json.dumps(request, sort_keys=True))
        where = "WHERE merchant_id = ? AND key = ?"
        with self._db.transaction():
            row = self._db.one(f"SELECT * FROM idempotency_keys {where}", merchant_id, key)
            if row is not None:
                if row["fingerprint"] != fingerprint:
                    raise Conflict("this key was used for a different request")
                if row["response"] is None:
                    raise Conflict("the first request with this key is still in progress")
                return json.loads(row["response"])
            self._db.insert(
                "idempotency_keys",
                merchant_id=merchant_id,
                key=key,
                fingerprint=fingerprint,
                created_at=self._clock.now(),
            )
        try:
            response = action()
        except PaymentsError:
            self._db.execute(f"DELETE FROM idempotency_keys {where}", merchant_id, key)
            raise
        self._db.execute(f"UPDATE idempotency_keys SET response = ? {where}", json.dumps(response), merchant_id, key)
        return response

    def purge(self) -> int:
        return self._db.execute("DELETE FROM idempotency_keys WHERE created_at < ?", self._clock.now() - RETENTION)
