"""API keys, which act for their owner within a scope."""

from collections.abc import Iterable
from dataclasses import dataclass

from authorization.actions import expand
from authorization.audit import AuditLog
from authorization.caller import Caller, Scope
from authorization.clock import DAY, Clock
from authorization.errors import Conflict, Forbidden, Invalid, NotFound, Unauthenticated
from authorization.resources import Resource
from authorization.tokens import digest, new_id, new_secret

PREFIX = "key"
MAX_LIFETIME = 366 * DAY
MAX_KEYS_PER_USER = 20


@dataclass
class ApiKey:
    id: str
    owner: str
    label: str
    scope: Scope
    created_at: float
    expires_at: float
    used_at: float | None = None


class ApiKeys:
    def __init__(self, audit: AuditLog, clock: Clock) -> None:
        self._audit = audit
        self._clock = clock
        self._keys: dict[str, ApiKey] = {}

    def issue(
        self, caller: Caller, label: str, patterns: Iterable[str], resource: Resource, lifetime: float = 90 * DAY
    ) -> tuple[ApiKey, str]:
        if not caller.interactive:
            raise Forbidden("an API key cannot issue API keys")
        if not 0 < lifetime <= MAX_LIFETIME:
            raise Invalid("a key lives for at most a year")
        if len(self.owned_by(caller.principal)) >= MAX_KEYS_PER_USER:
            raise Conflict(f"a user holds at most {MAX_KEYS_PER_USER} keys")
        now, secret = self._clock(), new_secret(PREFIX)
        key = ApiKey(new_id(), caller.principal, label, Scope(expand(patterns), resource), now, now + lifetime)
        self._keys[digest(secret)] = key
        self._audit.record(caller.principal, "key.issued", key=key.id, resource=resource)
        return key, secret

    def resolve(self, secret: str) -> ApiKey:
        key, now = self._keys.get(digest(secret)), self._clock()
        if key is None or key.expires_at <= now:
            raise Unauthenticated("the API key is not valid")
        key.used_at = now
        return key

    def owned_by(self, owner: str) -> list[ApiKey]:
        now = self._clock()
        return [key for key in self._keys.values() if key.owner == owner and key.expires_at > now]

    def revoke(self, caller: Caller, key_id: str) -> None:
        for key in self.owned_by(caller.principal):
            if key.id == key_id:
                key.expires_at = self._clock()
                self._audit.record(caller.principal, "key.revoked", key=key.id)
                return
        raise NotFound(f"no API key {key_id}")

    def revoke_all(self, owner: str) -> None:
        self._keys = {hashed: key for hashed, key in self._keys.items() if key.owner != owner}

    def sweep(self) -> None:
        now = self._clock()
        self._keys = {hashed: key for hashed, key in self._keys.items() if key.expires_at > now}
