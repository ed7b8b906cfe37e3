"""Inviting people by email. A pending invitation takes up a seat."""

import secrets

from workspace import audit, fields, quotas
from workspace.context import Context
from workspace.db import Row
from workspace.errors import Conflict, NotFound
from workspace.members import require_authority_over
from workspace.messages import Json, Response, created, no_content, only
from workspace.paging import page
from workspace.roles import ROLE_NAMES, Role
from workspace.routing import Routes
from workspace.tokens import DAY, digest

VALID_DAYS = 7

routes = Routes()


def present(invitation: Row) -> Json:
    return only(invitation, "id", "email", "role", "expires_at")


@routes.add("GET", "/invitations", Role.ADMIN)
def list_invitations(ctx: Context) -> Response:
    select = "SELECT * FROM invitations WHERE workspace_id = :workspace AND expires_at > :now"
    return page(ctx, select, {"workspace": ctx.workspace_id, "now": ctx.now}, present)


@routes.add("POST", "/invitations", Role.ADMIN)
def invite(ctx: Context) -> Response:
    email = fields.email(ctx.request.body, "email")
    role = fields.choice(ctx.request.body, "role", ROLE_NAMES, default="member")
    require_authority_over(ctx, Role.named(role))
    user = ctx.db.find("users", email=email)
    if user and ctx.db.find("members", workspace_id=ctx.workspace_id, user_id=user["id"]):
        raise Conflict(f"{email} is already a member")
    if earlier := ctx.db.find("invitations", workspace_id=ctx.workspace_id, email=email):
        require_authority_over(ctx, Role.named(earlier["role"]))
        ctx.db.delete("invitations", earlier["id"])
    quotas.require_room(ctx, "seats")
    code = secrets.token_urlsafe(24)
    invitation = ctx.db.insert(
        "invitations",
        workspace_id=ctx.workspace_id,
        email=email,
        role=role,
        digest=digest(code),
        expires_at=ctx.now + VALID_DAYS * DAY,
    )
    audit.record(ctx, "invitation.sent", email=email, role=role)
    ctx.on_commit.append(lambda: ctx.mail(email, f"Join {ctx.workspace['name']} with this code: {code}"))
    return created(present(invitation))


@routes.add("DELETE", "/invitations/{invitation_id}", Role.ADMIN)
def revoke_invitation(ctx: Context, invitation_id: int) -> Response:
    invitation = ctx.owned("invitations", invitation_id)
    require_authority_over(ctx, Role.named(invitation["role"]))
    ctx.db.delete("invitations", invitation_id)
    audit.record(ctx, "invitation.revoked", email=invitation["email"])
    return no_content()


@routes.add("POST", "/invitations/accept")
def accept(ctx: Context) -> Response:
    code = fields.text(ctx.request.body, "code")
    invitation = ctx.db.find("invitations", digest=digest(code), email=ctx.user["email"])
    if invitation is None or invitation["expires_at"] <= ctx.now:
        raise NotFound("the invitation is unknown, expired or meant for another address")
    workspace = ctx.db.get("workspaces", invitation["workspace_id"])
    member = ctx.db.insert("members", workspace_id=workspace["id"], user_id=ctx.user["id"], role=invitation["role"])
    ctx.db.delete("invitations", invitation["id"])
    ctx.enter(workspace["slug"])
    audit.record(ctx, "member.joined", role=member["role"])
    return created({**only(member, "id", "role"), "workspace": workspace["slug"]})
