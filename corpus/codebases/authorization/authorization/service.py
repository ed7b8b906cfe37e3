"""Wires the parts together, and turns a bearer token into a caller."""

import time

from authorization import api_keys
from authorization.admin import Admin
from authorization.audit import AuditLog
from authorization.bindings import Binding, BindingStore
from authorization.caller import Caller
from authorization.clock import Clock
from authorization.conditions import Attributes
from authorization.directory import Directory, User
from authorization.engine import Engine
from authorization.errors import Conflict, Unauthenticated
from authorization.login import Login
from authorization.passwords import DEFAULT_ROUNDS, Passwords, check_strength
from authorization.reports import Reports
from authorization.resources import ROOT
from authorization.roles import Roles
from authorization.sessions import Sessions
from authorization.totp import Authenticators


class Service:
    def __init__(self, clock: Clock = time.time, password_rounds: int = DEFAULT_ROUNDS) -> None:
        self.clock = clock
        self.audit = AuditLog(clock)
        self.directory = Directory()
        self.roles = Roles()
        self.bindings = BindingStore()
        self.engine = Engine(self.directory, self.roles, self.bindings, clock)
        self.passwords = Passwords(password_rounds)
        self.authenticators = Authenticators(clock)
        self.sessions = Sessions(clock)
        self.api_keys = api_keys.ApiKeys(self.audit, clock)
        self.login = Login(self.directory, self.passwords, self.authenticators, self.sessions, self.audit, clock)
        self.admin = Admin(self.directory, self.roles, self.bindings, self.engine, self.audit, clock)
        self.reports = Reports(self.directory, self.bindings, self.engine, self.audit, clock)

    def bootstrap(self, email: str, name: str, password: str) -> User:
        """Create the first user, who owns everything."""
        if self.directory.users():
            raise Conflict("the service has users already")
        check_strength(password)
        user = self.directory.add_user(email, name)
        self.passwords.set(user.principal, password)
        self.bindings.add(Binding(user.principal, "owner", ROOT))
        self.audit.record(user.principal, "service.bootstrapped")
        return user

    def authenticate(self, token: str, attributes: Attributes | None = None) -> Caller:
        if token.startswith(f"{api_keys.PREFIX}_"):
            key = self.api_keys.resolve(token)
            caller = Caller(key.owner, scope=key.scope, attributes=attributes or {})
        else:
            session = self.sessions.resume(token)
            caller = Caller(session.owner, session.second_factor, attributes=attributes or {})
        if not self.directory.user(caller.principal).active:
            raise Unauthenticated("the account is deactivated")
        return caller

    def deactivate(self, caller: Caller, principal: str) -> None:
        self.engine.require(caller, "users.manage", ROOT)
        if principal == caller.principal:
            raise Conflict("you cannot deactivate yourself")
        self.directory.user(principal).active = False
        self.sessions.end_all(principal)
        self.api_keys.revoke_all(principal)
        self.audit.record(caller.principal, "user.deactivated", user=principal)

    def sweep(self) -> None:
        """Free the memory of whatever has expired."""
        self.bindings.drop_expired(self.clock())
        self.sessions.sweep()
        self.api_keys.sweep()
        self.login.throttle.sweep()
