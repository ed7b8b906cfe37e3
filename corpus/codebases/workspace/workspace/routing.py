"""Matching paths to handlers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from workspace.errors import MethodNotAllowed, NotFound
from workspace.messages import Request, Response
from workspace.roles import Role

Handler = Callable[..., Response]

WORKSPACE_PREFIX = r"/w/(?P<slug>[a-z0-9-]+)"


@dataclass(frozen=True)
class Route:
    method: str
    pattern: re.Pattern[str]
    handler: Handler
    role: Role | None


@dataclass(frozen=True)
class Match:
    route: Route
    slug: str | None
    ids: dict[str, int]


class Routes(list[Route]):
    def add(self, method: str, path: str, role: Role | None = None) -> Callable[[Handler], Handler]:
        """A route with a role lives under ``/w/<slug>`` and needs that role there. ``{name}`` matches an id."""
        pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[0-9]{1,18})", path)

        def register(handler: Handler) -> Handler:
            self.append(Route(method, re.compile(WORKSPACE_PREFIX + pattern if role else pattern), handler, role))
            return handler

        return register


def resolve(routes: Iterable[Route], request: Request) -> Match:
    path_is_known = False
    for route in routes:
        if found := route.pattern.fullmatch(request.path):
            path_is_known = True
            if route.method == request.method:
                groups = found.groupdict()
                slug = groups.pop("slug", None)
                return Match(route, slug, {name: int(value) for name, value in groups.items()})
    if path_is_known:
        raise MethodNotAllowed(f"{request.method} is not allowed here")
    raise NotFound("no such path")
