"""Keyset pagination, which stays correct while rows are added and removed."""

import re
from collections.abc import Callable

from workspace.context import Context
from workspace.db import Params, Row
from workspace.errors import BadRequest
from workspace.messages import Json, Response, ok

DEFAULT_LIMIT = 50
MAX_LIMIT = 200


def query_number(ctx: Context, name: str, default: int) -> int:
    value = ctx.request.query.get(name)
    if value is None:
        return default
    if not re.fullmatch(r"[0-9]{1,18}", value):
        raise BadRequest(f"{name} must be a whole number")
    return int(value)


def page_size(ctx: Context) -> int:
    return max(1, min(query_number(ctx, "limit", DEFAULT_LIMIT), MAX_LIMIT))


def page(ctx: Context, select: str, params: Params, present: Callable[[Row], Json]) -> Response:
    """One page of the query's rows, by id. The client sends ``next`` back as ``after``."""
    limit = page_size(ctx)
    rows = ctx.db.all(
        f"SELECT * FROM ({select}) WHERE id > :page_after ORDER BY id LIMIT :page_limit",
        {**params, "page_after": query_number(ctx, "after", 0), "page_limit": limit + 1},
    )
    following = rows[limit - 1]["id"] if len(rows) > limit else None
    return ok({"items": [present(row) for row in rows[:limit]], "next": following})
