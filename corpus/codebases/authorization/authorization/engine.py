"""Decides whether a caller may do something. Nothing is allowed by default, and a deny beats any allow."""

from dataclasses import dataclass
from datetime import UTC, datetime

from authorization.actions import ALL_ACTIONS, SENSITIVE
from authorization.bindings import Binding, BindingStore, Effect
from authorization.cache import ExpiringCache
from authorization.caller import Caller
from authorization.clock import MINUTE, Clock
from authorization.conditions import Attributes
from authorization.directory import Directory
from authorization.errors import Forbidden, Invalid
from authorization.resources import Resource
from authorization.roles import Roles

CACHE_LIFETIME = 15 * MINUTE


@dataclass(frozen=True)
class Decision:
    allowed: bool
    reason: str


class Engine:
    def __init__(self, directory: Directory, roles: Roles, bindings: BindingStore, clock: Clock) -> None:
        self._directory = directory
        self._roles = roles
        self._bindings = bindings
        self._clock = clock
        self._cache: ExpiringCache[list[Binding]] = ExpiringCache(clock, CACHE_LIFETIME)

    def check(self, caller: Caller, action: str, resource: Resource) -> Decision:
        if action not in ALL_ACTIONS:
            raise Invalid(f"unknown action {action!r}")
        if not self._directory.user(caller.principal).active:
            return Decision(False, "the account is deactivated")
        if caller.scope is not None and not caller.scope.covers(action, resource):
            return Decision(False, "outside the scope of this API key")
        if action in SENSITIVE and not caller.second_factor:
            return Decision(False, "a second factor is required")
        attributes = self._attributes(caller)
        decision = Decision(False, "no binding allows it")
        for binding in self._bindings_of(caller.principal):
            if not self._applies(binding, action, resource, attributes):
                continue
            if binding.effect is Effect.DENY:
                return Decision(False, f"denied on {binding.resource}")
            decision = Decision(True, f"{binding.role} on {binding.resource}")
        return decision

    def require(self, caller: Caller, action: str, resource: Resource) -> None:
        decision = self.check(caller, action, resource)
        if not decision.allowed:
            raise Forbidden(f"{action} on {resource}: {decision.reason}")

    def allowed_actions(self, caller: Caller, resource: Resource) -> frozenset[str]:
        return frozenset(action for action in ALL_ACTIONS if self.check(caller, action, resource).allowed)

    def invalidate(self) -> None:
        """Forget each user's cached bindings, so that a change to bindings or groups takes effect at once."""
        self._cache.clear()

    def _bindings_of(self, principal: str) -> list[Binding]:
        return self._cache.get(principal, lambda: self._bindings.held_by(self._directory.identities(principal)))

    def _attributes(self, caller: Caller) -> Attributes:
        moment = datetime.fromtimestamp(self._clock(), UTC)
        return {**caller.attributes, "hour": moment.hour, "weekday": moment.isoweekday(), "mfa": caller.second_factor}

    def _applies(self, binding: Binding, action: str, resource: Resource, attributes: Attributes) -> bool:
        if not (binding.live(self._clock()) and binding.resource.contains(resource)):
            return False
        if action not in self._roles.permissions(binding.role):
            return False
        if binding.condition is None:
            return True
        holds = binding.condition.evaluate(attributes)
        # When a condition cannot be decided, fail closed: denies apply and allows do not.
        return binding.effect is Effect.DENY if holds is None else holds
