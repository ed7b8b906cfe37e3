"""Answers for periodic access reviews."""

from dataclasses import dataclass

from authorization.audit import AuditLog
from authorization.bindings import BindingStore, Effect
from authorization.caller import Caller
from authorization.clock import Clock
from authorization.directory import Directory, User
from authorization.engine import Engine
from authorization.resources import ROOT, Resource


@dataclass(frozen=True, order=True)
class Access:
    email: str
    role: str
    granted_on: Resource
    through: str
    effect: Effect
    conditional: bool


class Reports:
    def __init__(
        self, directory: Directory, bindings: BindingStore, engine: Engine, audit: AuditLog, clock: Clock
    ) -> None:
        self._directory = directory
        self._bindings = bindings
        self._engine = engine
        self._audit = audit
        self._clock = clock

    def access_to(self, caller: Caller, resource: Resource) -> list[Access]:
        """One row for each way in which a binding reaches an active user."""
        self._engine.require(caller, "access.read", resource)
        bindings = [binding for binding in self._bindings.affecting(resource) if binding.live(self._clock())]
        rows = []
        for user in self._active_users():
            identities = self._directory.identities(user.principal)
            rows += [
                Access(user.email, held.role, held.resource, held.principal, held.effect, held.condition is not None)
                for held in bindings
                if held.principal in identities
            ]
        return sorted(rows)

    def dormant_users(self, caller: Caller, period: float) -> list[User]:
        self._engine.require(caller, "audit.read", ROOT)
        seen = {entry.actor for entry in self._audit.search(event="login.succeeded", since=self._clock() - period)}
        return [user for user in self._active_users() if user.principal not in seen]

    def _active_users(self) -> list[User]:
        return [user for user in self._directory.users() if user.active]
