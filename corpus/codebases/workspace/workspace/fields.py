"""Reading typed values out of a request's body."""

import re
from collections.abc import Collection
from datetime import date

from workspace.errors import BadRequest
from workspace.messages import Json

MAX_ID = 10**18
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")


def text(body: Json, name: str, max_length: int = 200, *, default: str | None = None) -> str:
    """Text without its surrounding space. It may be empty only if it has a default."""
    value = body.get(name, default)
    if not isinstance(value, str) or (default is None and not value.strip()):
        raise BadRequest(f"{name} must be given, as text")
    if len(value) > max_length:
        raise BadRequest(f"{name} is limited to {max_length} characters")
    return value.strip()


def email(body: Json, name: str) -> str:
    value = text(body, name, 254).lower()
    if not _EMAIL.fullmatch(value):
        raise BadRequest(f"{name} must be an email address")
    return value


def choice(body: Json, name: str, options: Collection[str], *, default: str | None = None) -> str:
    value = text(body, name, default=default)
    if value not in options:
        raise BadRequest(f"{name} must be one of: {', '.join(options)}")
    return value


def flag(body: Json, name: str, *, default: bool = False) -> bool:
    value = body.get(name, default)
    if not isinstance(value, bool):
        raise BadRequest(f"{name} must be true or false")
    return value


def integer(body: Json, name: str, low: int = 1, high: int = MAX_ID, *, default: int | None = None) -> int:
    value = body.get(name, default)
    if type(value) is not int or not low <= value <= high:
        raise BadRequest(f"{name} must be a whole number from {low} to {high}")
    return value


def optional_day(body: Json, name: str) -> str | None:
    if body.get(name) is None:
        return None
    try:
        return date.fromisoformat(text(body, name)).isoformat()
    except ValueError:
        raise BadRequest(f"{name} must be a date such as 2025-03-31") from None
