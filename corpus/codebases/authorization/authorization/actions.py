"""The catalogue of actions, and the patterns that name sets of them."""

from collections.abc import Iterable

from authorization.errors import Invalid

CATALOGUE = {
    "documents": ("list", "read", "write", "delete"),
    "deployments": ("read", "create", "rollback"),
    "secrets": ("list", "read", "write"),
    "billing": ("read", "manage"),
    "access": ("read", "grant"),
    "users": ("read", "manage"),
    "audit": ("read",),
}

ALL_ACTIONS = frozenset(f"{service}.{verb}" for service, verbs in CATALOGUE.items() for verb in verbs)

# Allowed only to a session that presented a second factor.
SENSITIVE = frozenset({"secrets.read", "secrets.write", "billing.manage", "access.grant", "users.manage"})


def expand(patterns: Iterable[str]) -> frozenset[str]:
    """Turn patterns (`documents.read`, `documents.*` or `*`) into the actions that they name."""
    actions: set[str] = set()
    for pattern in patterns:
        service, _, verb = pattern.partition(".")
        if pattern == "*":
            actions |= ALL_ACTIONS
        elif verb == "*" and service in CATALOGUE:
            actions.update(f"{service}.{name}" for name in CATALOGUE[service])
        elif pattern in ALL_ACTIONS:
            actions.add(pattern)
        else:
            raise Invalid(f"unknown action {pattern!r}")
    return frozenset(actions)
