"""The record of who did what. Admins read it, and webhooks are fed from it."""

import json

from workspace.context import Context
from workspace.db import Row
from workspace.messages import Json, Response, only
from workspace.paging import page
from workspace.roles import Role
from workspace.routing import Routes

routes = Routes()


def record(ctx: Context, action: str, **details: object) -> None:
    ctx.db.insert(
        "audit_events",
        workspace_id=ctx.workspace_id,
        user_id=ctx.user["id"],
        action=action,
        details=json.dumps(details, sort_keys=True),
        at=ctx.now,
    )


def present(event: Row) -> Json:
    return {**only(event, "id", "user_id", "action", "at"), "details": json.loads(event["details"])}


@routes.add("GET", "/audit", Role.ADMIN)
def list_events(ctx: Context) -> Response:
    select = "SELECT * FROM audit_events WHERE workspace_id = :workspace AND (:action IS NULL OR action = :action)"
    return page(ctx, select, {"workspace": ctx.workspace_id, "action": ctx.request.query.get("action")}, present)
