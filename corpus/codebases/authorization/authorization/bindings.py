"""Bindings tie a principal to a role on a resource and everything below it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from authorization.conditions import Condition
from authorization.errors import NotFound
from authorization.resources import Resource
from authorization.tokens import new_id


class Effect(StrEnum):
    ALLOW = "allow"
    DENY = "deny"


@dataclass(frozen=True)
class Binding:
    principal: str
    role: str
    resource: Resource
    effect: Effect = Effect.ALLOW
    condition: Condition | None = None
    expires_at: float | None = None
    id: str = field(default_factory=new_id)

    def live(self, now: float) -> bool:
        return self.expires_at is None or now < self.expires_at


class BindingStore:
    def __init__(self) -> None:
        self._by_id: dict[str, Binding] = {}
        self._by_principal: defaultdict[str, dict[str, Binding]] = defaultdict(dict)

    def add(self, binding: Binding) -> Binding:
        self._by_id[binding.id] = self._by_principal[binding.principal][binding.id] = binding
        return binding

    def get(self, binding_id: str) -> Binding:
        try:
            return self._by_id[binding_id]
        except KeyError:
            raise NotFound(f"no binding {binding_id}") from None

    def discard(self, binding_id: str) -> None:
        binding = self._by_id.pop(binding_id, None)
        if binding is not None:
            del self._by_principal[binding.principal][binding_id]

    def held_by(self, principals: Iterable[str]) -> list[Binding]:
        return [binding for name in sorted(principals) for binding in self._by_principal.get(name, {}).values()]

    def affecting(self, resource: Resource) -> list[Binding]:
        return [binding for binding in self._by_id.values() if binding.resource.contains(resource)]

    def drop_expired(self, now: float) -> int:
        expired = [binding.id for binding in self._by_id.values() if not binding.live(now)]
        for binding_id in expired:
            self.discard(binding_id)
        return len(expired)
