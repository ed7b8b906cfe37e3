"""Who is making a request, and how they proved it."""

from dataclasses import dataclass, field

from authorization.conditions import Attributes
from authorization.resources import Resource


@dataclass(frozen=True)
class Scope:
    """The limit that an API key puts on its owner's access."""

    actions: frozenset[str]
    resource: Resource

    def covers(self, action: str, resource: Resource) -> bool:
        return action in self.actions and self.resource.contains(resource)


@dataclass(frozen=True)
class Caller:
    principal: str
    second_factor: bool = False
    scope: Scope | None = None
    attributes: Attributes = field(default_factory=dict)

    @property
    def interactive(self) -> bool:
        """True for a signed-in person, false for an API key."""
        return self.scope is None
