"""Roles: named sets of actions. They never change once defined."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from authorization.actions import expand
from authorization.errors import Conflict, Invalid, NotFound

NAME = re.compile(r"[a-z][a-z0-9-]{1,39}")

BUILT_IN = [
    ("viewer", ["documents.list", "documents.read", "deployments.read"], []),
    ("editor", ["documents.*"], ["viewer"]),
    ("secret-keeper", ["secrets.*"], []),
    ("operator", ["deployments.*"], ["viewer", "secret-keeper"]),
    ("accountant", ["billing.*"], []),
    ("auditor", ["audit.read", "access.read", "users.read"], []),
    ("admin", ["access.*"], ["editor", "operator"]),
    ("owner", ["*"], []),
]


@dataclass(frozen=True)
class Role:
    """`actions` are those that the role adds to the ones of the roles that it `includes`."""

    name: str
    actions: frozenset[str]
    includes: tuple[str, ...]


class Roles:
    def __init__(self) -> None:
        self._roles: dict[str, Role] = {}
        for name, patterns, includes in BUILT_IN:
            self.define(name, patterns, includes)

    def define(self, name: str, patterns: Iterable[str], includes: Iterable[str] = ()) -> Role:
        if not NAME.fullmatch(name):
            raise Invalid(f"bad role name {name!r}")
        if name in self._roles:
            raise Conflict(f"role {name} exists already")
        # Included roles must exist first, which rules out cycles.
        role = Role(name, expand(patterns), tuple(self.get(other).name for other in includes))
        self._roles[name] = role
        return role

    def get(self, name: str) -> Role:
        try:
            return self._roles[name]
        except KeyError:
            raise NotFound(f"no role {name!r}") from None

    def permissions(self, name: str) -> frozenset[str]:
        role = self.get(name)
        return role.actions.union(*(self.permissions(other) for other in role.includes))

    def names(self) -> list[str]:
        return sorted(self._roles)
