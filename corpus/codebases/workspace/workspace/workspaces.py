"""The tenants themselves."""

import re

from workspace import attachments, audit, fields, quotas
from workspace.context import Context
from workspace.db import Row
from workspace.errors import BadRequest, Conflict
from workspace.messages import Json, Response, created, no_content, ok, only
from workspace.roles import Role
from workspace.routing import Routes

RESERVED_SLUGS = frozenset({"admin", "api", "help", "status", "www"})
_SLUG = re.compile(r"[a-z0-9][a-z0-9-]{1,38}[a-z0-9]")

routes = Routes()


def present(workspace: Row) -> Json:
    return only(workspace, "slug", "name", "plan")


@routes.add("POST", "/workspaces")
def create_workspace(ctx: Context) -> Response:
    slug = fields.text(ctx.request.body, "slug").lower()
    if not _SLUG.fullmatch(slug):
        raise BadRequest("a slug has 3 to 40 letters, digits and inner hyphens")
    if slug in RESERVED_SLUGS or ctx.db.find("workspaces", slug=slug):
        raise Conflict(f"{slug} is taken")
    workspace = ctx.db.insert("workspaces", slug=slug, name=fields.text(ctx.request.body, "name", 80))
    ctx.db.insert("members", workspace_id=workspace["id"], user_id=ctx.user["id"], role=Role.OWNER.label)
    ctx.enter(slug)
    audit.record(ctx, "workspace.created")
    return created(present(workspace))


@routes.add("GET", "", Role.GUEST)
def show_workspace(ctx: Context) -> Response:
    return ok({**present(ctx.workspace), "role": ctx.role.label})


@routes.add("GET", "/usage", Role.ADMIN)
def show_usage(ctx: Context) -> Response:
    return ok(quotas.summary(ctx))


@routes.add("PATCH", "", Role.ADMIN)
def rename_workspace(ctx: Context) -> Response:
    workspace = ctx.db.update("workspaces", ctx.workspace_id, name=fields.text(ctx.request.body, "name", 80))
    audit.record(ctx, "workspace.renamed", name=workspace["name"])
    return ok(present(workspace))


@routes.add("DELETE", "", Role.OWNER)
def delete_workspace(ctx: Context) -> Response:
    if ctx.request.query.get("confirm") != ctx.workspace["slug"]:
        raise BadRequest("repeat the workspace's slug in the confirm parameter")
    for attachment in ctx.db.all("SELECT * FROM attachments WHERE workspace_id = :id", {"id": ctx.workspace_id}):
        attachments.discard(ctx, attachment)
    ctx.db.delete("workspaces", ctx.workspace_id)
    return no_content()
