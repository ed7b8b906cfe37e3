"""Requests, responses and routing, independent of any web server."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from payments.errors import InvalidRequest, NotFound

MAX_INTEGER = 2**53


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    api_key: str
    params: dict = field(default_factory=dict)
    idempotency_key: str | None = None

    def text(self, name: str, default: str | None = None) -> str:
        value = self.params.get(name, default)
        if not isinstance(value, str):
            raise InvalidRequest(f"{name} must be a string")
        return value

    def integer(self, name: str, default: int | None = None) -> int:
        value = self.params.get(name, default)
        if type(value) is not int or abs(value) > MAX_INTEGER:
            raise InvalidRequest(f"{name} must be an integer")
        return value


@dataclass(frozen=True)
class Response:
    status: int
    body: dict


class Router:
    def __init__(self) -> None:
        self._routes: list[tuple[str, re.Pattern[str], Callable]] = []

    def route(self, method: str, template: str) -> Callable:
        """Register a handler. Each `{name}` in the template becomes a keyword argument."""
        pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template))

        def register(handler: Callable) -> Callable:
            self._routes.append((method, pattern, handler))
            return handler

        return register

    def match(self, request: Request) -> tuple[Callable, dict[str, str]]:
        for method, pattern, handler in self._routes:
            if method == request.method and (found := pattern.fullmatch(request.path)):
                return handler, found.groupdict()
        raise NotFound(f"no route for {request.method} {request.path}")
