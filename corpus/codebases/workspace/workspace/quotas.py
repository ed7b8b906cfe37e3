"""What each plan allows."""

from workspace.context import Context
from workspace.errors import QuotaExceeded

MIB = 1024 * 1024

LIMITS = {
    "free": {"seats": 5, "projects": 5, "tasks": 500, "storage": 100 * MIB, "webhooks": 1},
    "team": {"seats": 100, "projects": 200, "tasks": 100_000, "storage": 50_000 * MIB, "webhooks": 20},
}

_USAGE = {
    "seats": """
        SELECT (SELECT count(*) FROM members WHERE workspace_id = :workspace)
             + (SELECT count(*) FROM invitations WHERE workspace_id = :workspace AND expires_at > :now)
    """,
    "projects": "SELECT count(*) FROM projects WHERE workspace_id = :workspace AND NOT archived",
    "tasks": "SELECT count(*) FROM tasks WHERE workspace_id = :workspace",
    "storage": "SELECT coalesce(sum(size), 0) FROM attachments WHERE workspace_id = :workspace",
    "webhooks": "SELECT count(*) FROM webhooks WHERE workspace_id = :workspace",
}


def used(ctx: Context, resource: str) -> int:
    return int(ctx.db.scalar(_USAGE[resource], {"workspace": ctx.workspace_id, "now": ctx.now}))


def require_room(ctx: Context, resource: str, adding: int = 1) -> None:
    """Call this before the rows are written."""
    plan = ctx.workspace["plan"]
    limit = LIMITS[plan][resource]
    if adding and used(ctx, resource) + adding > limit:
        raise QuotaExceeded(f"the {plan} plan's limit for {resource} is {limit}")


def summary(ctx: Context) -> dict[str, dict[str, int]]:
    limits = LIMITS[ctx.workspace["plan"]]
    return {resource: {"used": used(ctx, resource), "limit": limit} for resource, limit in limits.items()}
