"""Who belongs to a workspace, and in what role."""

from workspace import audit, fields
from workspace.context import Context
from workspace.db import Row
from workspace.errors import Conflict, Forbidden
from workspace.messages import Response, no_content, ok, only
from workspace.paging import page
from workspace.roles import ROLE_NAMES, Role
from workspace.routing import Routes

routes = Routes()


def require_authority_over(ctx: Context, role: Role) -> None:
    if not ctx.role.may_manage(role):
        raise Forbidden(f"you cannot manage the {role.label} role")


@routes.add("GET", "/members", Role.MEMBER)
def list_members(ctx: Context) -> Response:
    select = """
        SELECT members.id, members.role, users.name, users.email
        FROM members JOIN users ON users.id = members.user_id
        WHERE members.workspace_id = :workspace
    """
    return page(ctx, select, {"workspace": ctx.workspace_id}, dict)


@routes.add("PATCH", "/members/{member_id}", Role.ADMIN)
def change_role(ctx: Context, member_id: int) -> Response:
    member = ctx.owned("members", member_id)
    role = Role.named(fields.choice(ctx.request.body, "role", ROLE_NAMES))
    require_authority_over(ctx, Role.named(member["role"]))
    require_authority_over(ctx, role)
    if role is not Role.OWNER:
        _keep_an_owner(ctx, member)
    audit.record(ctx, "member.role_changed", member=member_id, before=member["role"], after=role.label)
    return ok(only(ctx.db.update("members", member_id, role=role.label), "id", "role"))


@routes.add("DELETE", "/members/{member_id}", Role.GUEST)
def remove_member(ctx: Context, member_id: int) -> Response:
    """Anyone may leave. Removing someone else takes authority over their role."""
    if member_id != ctx.member["id"]:
        ctx.require(Role.ADMIN)
        require_authority_over(ctx, Role.named(ctx.owned("members", member_id)["role"]))
    member = ctx.owned("members", member_id)
    _keep_an_owner(ctx, member)
    audit.record(ctx, "member.removed", user=member["user_id"])
    ctx.db.delete("members", member_id)
    return no_content()


def _keep_an_owner(ctx: Context, leaving: Row) -> None:
    others = ctx.db.scalar(
        "SELECT count(*) FROM members WHERE workspace_id = :workspace AND role = 'owner' AND id != :leaving",
        {"workspace": ctx.workspace_id, "leaving": leaving["id"]},
    )
    if not others:
        raise Conflict("a workspace needs at least one owner")
