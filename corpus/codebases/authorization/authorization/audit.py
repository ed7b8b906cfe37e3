"""An append-only log in which each entry seals the one before it."""

import json
from dataclasses import dataclass

from authorization.clock import Clock
from authorization.tokens import digest


@dataclass(frozen=True)
class Entry:
    at: float
    actor: str
    event: str
    details: dict[str, str]
    seal: str


def _seal(previous: str, at: float, actor: str, event: str, details: dict[str, str]) -> str:
    return digest(json.dumps([previous, at, actor, event, details], sort_keys=True))


class AuditLog:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._entries: list[Entry] = []

    def record(self, actor: str, event: str, **details: object) -> None:
        """Auditors can read every detail, and nothing can be removed later."""
        at, text = self._clock(), {name: str(value) for name, value in details.items()}
        previous = self._entries[-1].seal if self._entries else ""
        self._entries.append(Entry(at, actor, event, text, _seal(previous, at, actor, event, text)))

    def search(self, actor: str | None = None, event: str = "", since: float = 0) -> list[Entry]:
        """Entries in order. `event` is a prefix, so "login." finds successes and failures."""
        return [
            entry
            for entry in self._entries
            if entry.at >= since and entry.event.startswith(event) and actor in (None, entry.actor)
        ]

    def first_broken(self) -> int | None:
        previous = ""
        for index, entry in enumerate(self._entries):
            if entry.seal != _seal(previous, entry.at, entry.actor, entry.event, entry.details):
                return index
            previous = entry.seal
        return None
