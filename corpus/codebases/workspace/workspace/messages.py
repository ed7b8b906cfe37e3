"""Requests and responses, independent of any server."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    body: Json = field(default_factory=dict)

    @property
    def reads_only(self) -> bool:
        return self.method == "GET"


@dataclass(frozen=True)
class Response:
    status: int
    body: Json | None = None


def ok(body: Json) -> Response:
    return Response(200, body)


def created(body: Json) -> Response:
    return Response(201, body)


def no_content() -> Response:
    return Response(204)


def only(row: Json, *names: str) -> Json:
    """The columns that a client may see."""
    return {name: row[name] for name in names}
