"""Changes to who may do what, made on a caller's behalf."""

from authorization.audit import AuditLog
from authorization.bindings import Binding, BindingStore, Effect
from authorization.caller import Caller
from authorization.clock import Clock
from authorization.condition_parser import parse_condition
from authorization.directory import Directory
from authorization.engine import Engine
from authorization.errors import Forbidden, Invalid
from authorization.resources import ROOT, Resource
from authorization.roles import Roles


class Admin:
    def __init__(
        self, directory: Directory, roles: Roles, bindings: BindingStore, engine: Engine, audit: AuditLog, clock: Clock
    ) -> None:
        self._directory = directory
        self._roles = roles
        self._bindings = bindings
        self._engine = engine
        self._audit = audit
        self._clock = clock

    def require_grantable(self, caller: Caller, role: str, resource: Resource) -> None:
        """Nobody hands out, or takes away, more than they hold themselves."""
        self._engine.require(caller, "access.grant", resource)
        lacking = self._roles.permissions(role) - self._engine.allowed_actions(caller, resource)
        if lacking:
            raise Forbidden(f"{role} includes actions that you lack: {', '.join(sorted(lacking))}")

    def bind(
        self,
        caller: Caller,
        principal: str,
        role: str,
        resource: Resource,
        *,
        effect: Effect = Effect.ALLOW,
        condition: str | None = None,
        lifetime: float | None = None,
    ) -> Binding:
        self.require_grantable(caller, role, resource)
        self._directory.require(principal)
        if lifetime is not None and lifetime <= 0:
            raise Invalid("the lifetime must be positive")
        parsed = None if condition is None else parse_condition(condition)
        expires_at = None if lifetime is None else self._clock() + lifetime
        binding = self._bindings.add(Binding(principal, role, resource, effect, parsed, expires_at))
        self._changed(caller, f"binding.{effect}", binding=binding.id, principal=principal, role=role, on=resource)
        return binding

    def unbind(self, caller: Caller, binding_id: str) -> None:
        binding = self._bindings.get(binding_id)
        self.require_grantable(caller, binding.role, binding.resource)
        self._bindings.discard(binding.id)
        self._changed(caller, "binding.removed", binding=binding.id)

    def join(self, caller: Caller, group: str, member: str) -> None:
        self._require_group_control(caller, group)
        self._directory.add_member(group, member)
        self._changed(caller, "group.joined", group=group, member=member)

    def leave(self, caller: Caller, group: str, member: str) -> None:
        self._require_group_control(caller, group)
        self._directory.remove_member(group, member)
        self._changed(caller, "group.left", group=group, member=member)

    def _require_group_control(self, caller: Caller, group: str) -> None:
        # Membership passes on every binding of the group, and of the groups around it.
        self._engine.require(caller, "users.manage", ROOT)
        for binding in self._bindings.held_by(self._directory.identities(group)):
            self.require_grantable(caller, binding.role, binding.resource)

    def _changed(self, caller: Caller, event: str, **details: object) -> None:
        self._engine.invalidate()
        self._audit.record(caller.principal, event, **details)
